# For the SIMULATED wall of `scenarios:=wall` and `weld simulate wall`: each layer is scanned.
format_version: 1

procedure:
  travel_speed_mm_s: 10
  seam_length_mm: 40
  length_tolerance_percent: 10

seams: [{name: wall, welds: 4}]

cell:
  required: true

vision: {enabled: false}
sound: {enabled: false}

bead:
  joint: wall
  scan: true
  z_down: true
  first_layer_mm: 1.85
  layer_height_mm: 1.5
  max_waviness_mm: 0.5

electrical:
  min_current_a: 135
  max_current_a: 165
