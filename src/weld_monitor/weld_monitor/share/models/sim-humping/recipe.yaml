# The region that sim-humping was trained on.
regions:
  bead: {x: 0, y: 0.42, width: 0.5, height: 0.3125, squares: 3}
vision:
  model: sim-humping
