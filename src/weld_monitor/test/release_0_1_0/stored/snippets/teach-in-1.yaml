# cell.yaml
procedure: {process: mig_mag, travel_speed_mm_s: 10, plate_thickness_mm: 4}
camera: {topic: /camera/image_raw}
bead: {topic: /profiler/profiles, joint: butt, lag_mm: 30}
sound: {source: mic}          # or {enabled: false}
records: {bags: true}
