# For the SIMULATED cell of `sim:=true` and `weld simulate`. Its models have seen no real weld.
format_version: 1

procedure:
  process: mig_mag
  travel_speed_mm_s: 10
  plate_thickness_mm: 4
  min_heat_input_kj_mm: 0.28
  max_heat_input_kj_mm: 0.5

seams: [1]

cell:
  required: true

vision:
  model: sim-vision
  timeout_s: 0.24

bead:
  timeout_s: 0.3
  lag_mm: 10
  area_mm2: 12.5
  area_tolerance_percent: 15
  offset_mm: 0
  offset_tolerance_mm: 0.8
  standoff_mm: 100
  standoff_tolerance_mm: 0.8

sound:
  model: sim-sound

electrical:
  nominal_wire_feed_m_min: 7
  min_current_a: 196
  max_current_a: 224
  min_voltage_v: 21.2
  max_voltage_v: 24.8
  max_instability_percent: 2.8

supervisor:
  hold_s: 0.2
  sense_holds_s: {sound: 1.5}  # a clank can fill several windows

trims:
  travel_speed_percent: 15
  wire_feed_percent: 15
  voltage_v: 1.2
  torch_offset_mm: 1.5
  torch_height_mm: 1.5
