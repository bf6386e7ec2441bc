# docker/monitor sets the WELD_ variables, and adds compose.jetson.yaml on a Jetson.
name: weld-monitor

services:
  monitor:
    image: weld-monitor:${WELD_PLATFORM:-x86}
    pull_policy: never
    build:
      context: ..
      dockerfile: docker/Dockerfile
      # JetPack's kernels may lack what Docker's bridge network needs.
      network: host
      args:
        PLATFORM: ${WELD_PLATFORM:-x86}
    command: ros2 launch weld_bringup jetson_orin.launch.py ${WELD_ARGUMENTS:-}
    restart: unless-stopped
    init: true
    # Fast DDS's shared memory reaches a driver on the host only if both run as the same user.
    user: ${WELD_USER:-1000:1000}
    ipc: host
    # ROS traffic still stays on this machine, unless the arguments have network:=subnet.
    network_mode: host
    environment:
      - ROS_DOMAIN_ID
      - ROS_LOCALHOST_ONLY
      - ROS_AUTOMATIC_DISCOVERY_RANGE
    group_add:
      - ${WELD_VIDEO_GROUP:-video}
      - ${WELD_AUDIO_GROUP:-audio}
    # With the host's /dev, these admit cameras and microphones, even when plugged in later.
    device_cgroup_rules:
      - c 81:* rw
      - c 116:* rw
    volumes:
      - /dev:/dev
      # Engines and the stop latch.
      - state:/var/lib/weld
      - ${WELD_CELL:-~/weld-cell}:/cell
      - ${WELD_CELL:-~/weld-cell}/records:/var/lib/weld/records
    healthcheck:
      test:
        - CMD
        - /opt/weld/docker/entrypoint.sh
        - weld
        - doctor
        - --heartbeat
        - --namespace=${WELD_NAMESPACE:-}
      interval: 30s
      timeout: 20s
      retries: 2
      start_period: 60s
    logging:
      driver: local

volumes:
  state:
