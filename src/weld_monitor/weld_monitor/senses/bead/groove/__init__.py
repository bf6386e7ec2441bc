"""The open joint: V, square-butt and narrow-gap grooves, empty or partly filled."""
