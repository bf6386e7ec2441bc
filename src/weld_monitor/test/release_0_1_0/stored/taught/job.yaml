# Taught on 5 good welds. Even with no stop among them, so few bound the false-stop rate only to
# under 52% (95% interval); to under 1% takes 370 welds. Run with shadow:=true and count before
# going live.
format_version: 1
name: job

procedure:
  # Places findings along the seam where the cell reports no speed.
  travel_speed_mm_s: 12.4

# Fractions of the frame. Check them with 'weld preview'.
regions:
  metal_transfer:
    x: 0.67
    y: 0.23
    width: 0.16
    height: 0.22
  arc:
    x: 0.62
    y: 0.29
    width: 0.26
    height: 0.32
  pool_and_bead:
    x: 0.22
    y: 0.03
    width: 0.78
    height: 0.85

# The look of pool_and_bead was learnt from 5 welds. It finds gross changes and names none; label
# defects and run 'weld train vision' for more.
# Judged only as part of a larger region: metal_transfer, arc.
vision:
  # A model for each named region. An empty name leaves that region unjudged.
  models:
    metal_transfer: ''
    arc: ''
  # The taught look of each named region, which is then judged by that alone, not by classes.
  looks:
    pool_and_bead: job.taught/vision-pool_and_bead.npz

# lag_mm is where the bead first came into view: measure it.
bead:
  # How far the laser is behind the torch.
  lag_mm: 9.9
  # The nominal width, toe to toe.
  width_mm: 6.935
  # A width further from nominal is `bead_drift`.
  width_tolerance_percent: 15.0
  # The nominal height.
  height_mm: 2.104
  # A height further from nominal is `bead_drift`.
  height_tolerance_percent: 15.0
  # The nominal area of the visible section.
  area_mm2: 10.065
  # An area further from nominal is `bead_drift`.
  area_tolerance_percent: 10.0
  # The nominal x of the bead's centre.
  offset_mm: 0.008
  # A centre further from nominal is `bead_drift`.
  offset_tolerance_mm: 0.5
  # The nominal distance from the sensor to the plate.
  standoff_mm: 85.656
  # A distance further from nominal is `bead_drift`.
  standoff_tolerance_mm: 0.5
  # A steeper toe is `toe_angle`, whatever the quality level allows. A flat bead has 180°.
  min_toe_angle_deg: 117.4
  # A larger step between the plates is `misalignment`, whatever the quality level allows.
  max_misalignment_mm: 0.366
  # A bead that is higher for its width is `peaked_bead`: the sign of a cold weld.
  max_height_to_width: 0.318
  # A section that rises and falls again by this much is `humping`.
  humping_percent: 30.0
  # A bead this much narrower than the stretch before it is `necking`.
  necking_percent: 20.0

sound:
  # A trained or taught model. Without one, the sense finds the arc but judges nothing.
  model: job.taught/sound-model
  # Takes arc on and off from the cell, for arcs too smooth or quiet to hear, such as DC TIG.
  arc_from_cell: false

# Heat input was 0.30 to 0.32 kJ/mm. Its limits come from the welding procedure: set them under
# `procedure`.
electrical:
  # The lowest mean current.
  min_current_a: 196.7
  # The highest mean current.
  max_current_a: 223.0
  # The wire feed for which current and voltage are limited. The limits follow a trimmed feed.
  nominal_wire_feed_m_min: 6.967
  # The lowest mean voltage.
  min_voltage_v: 22.01
  # The highest mean voltage.
  max_voltage_v: 24.08
  # The lowest mean wire feed.
  min_wire_feed_m_min: 5.434
  # The highest mean wire feed.
  max_wire_feed_m_min: 8.5
  # The most that current and voltage may scatter about their means.
  max_instability_percent: 3.402

cell:
  # Whether to withhold the permit until the first one. Losing them is always a fault.
  required: true
