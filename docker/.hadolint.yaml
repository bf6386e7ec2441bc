ignored:
  # Ubuntu's and ROS's archives keep only the newest version of a package, so a pin soon breaks.
  - DL3008
