"""Links to cell controllers that do not speak ROS, one folder for each protocol."""
