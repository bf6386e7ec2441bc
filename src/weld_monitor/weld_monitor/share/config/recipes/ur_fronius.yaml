# A cell that speaks its own messages: the UR10e and Fronius source of 3D-Components/open-robin.
# It has no limits yet, so its welds are not_decidable. Learn them from good welds with
#   weld teach BAG --recipe ur_fronius -o job.yaml
name: ur_fronius

cell:
  signals:
    arc: {topic: /robin/data/is_welding, field: data}
    position: {topic: /robin/data/progression, field: tcp_position, unit: m}
    current: {topic: /robin/data/fronius, field: current}
    voltage: {topic: /robin/data/fronius, field: voltage}
    wire_feed: {topic: /robin/data/fronius, field: wire_feed_speed}
    seam: {topic: /robin/data/active_bead, field: bead_id}

vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {enabled: true}
