regions:
  metal_transfer: {x: -0.1, y: -0.2, width: 0.2, height: 0.25, follow_arc: true, contours: true}
  arc: {x: 0.55, y: 0.35, width: 0.3, height: 0.35}
  bead: {x: 0, y: 0.42, width: 0.5, height: 0.3125, squares: 3}
