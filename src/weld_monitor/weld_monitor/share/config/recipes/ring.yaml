# For the SIMULATED parts of `weld ring --simulate`, at 640x512. Its model has seen no real part.
# For your own parts, start afresh: weld ring GOOD_IMAGES --teach FOLDER
format_version: 1
name: ring

ring:
  enabled: true
  mm_per_px: 0.02
  model: sim-ring
  parts:
    large:
      radius_mm: 4.4
      seam_radius_mm: 2.9
      max_offset_mm: 0.1
      min_width_mm: 0.24
      max_width_mm: 0.36
    small:
      radius_mm: 3.7
      seam_radius_mm: 2.4
      max_offset_mm: 0.1
      min_width_mm: 0.224
      max_width_mm: 0.336

vision: {enabled: false}
bead: {enabled: false}
sound: {enabled: false}
electrical: {enabled: false}
