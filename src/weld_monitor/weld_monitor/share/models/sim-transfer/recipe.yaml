# The region that sim-transfer was trained on.
regions:
  metal_transfer: {x: -0.1, y: -0.2, width: 0.2, height: 0.25, follow_arc: true, contours: true}
vision:
  model: sim-transfer
