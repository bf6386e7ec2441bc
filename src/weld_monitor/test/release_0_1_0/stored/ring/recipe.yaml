format_version: 1
name: ring

vision:
  # Whether the cell has this sensor.
  enabled: false

bead:
  # Whether the cell has this sensor.
  enabled: false

sound:
  # Whether the cell has this sensor.
  enabled: false

electrical:
  # Whether the cell has this sensor.
  enabled: false

# Round seams were taught on 8 of 8 parts.
ring:
  # Whether the cell inspects round seams.
  enabled: true
  # The part types by name, with their limits. A part of no type is never accepted.
  parts:
    part_1:
      radius_px: 184.99
      seam_radius_px: 120.0
      max_offset_px: 5.42
      min_width_px: 11.07
      max_width_px: 16.65
  # What teach-in learnt of good seams. A tile unlike them is an `anomaly`.
  good_look: ring-good.npz
  # The checksum of the model whose features `good_look` holds. Teach-in sets it.
  good_look_model: 
    bcd66ed03a9f6e22f49ae0240ef433f3c4a19de69b09c5a801fe266f973d6907
