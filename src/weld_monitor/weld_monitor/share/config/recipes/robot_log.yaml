# A robot's log with its own column titles, such as
#   time, x, y, z, speed, ArcOn, WFS, I, U
# It has no limits yet, so its welds are not_decidable. Learn them from good welds with
#   weld teach LOG --recipe robot_log -o job.yaml
name: robot_log

cell:
  signals:
    arc: {column: ArcOn}
    position: {column: [x, y, z], unit: mm}
    travel_speed: {column: speed, unit: m/min}
    current: {column: I}
    voltage: {column: U}
    wire_feed: {column: WFS, unit: m/min}

vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {enabled: true}
