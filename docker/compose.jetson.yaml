services:
  monitor:
    runtime: nvidia
    group_add:
      - ${WELD_RENDER_GROUP:-104}
    volumes:
      # For CSI cameras. The Argus daemon makes /tmp/argus_socket anew at each start, which a
      # mount of the socket alone would miss.
      - /tmp:/tmp
      # For the power mode in `weld doctor`.
      - /etc/nvpmodel.conf:/etc/nvpmodel.conf:ro
      - /var/lib/nvpmodel:/var/lib/nvpmodel:ro
