"""Links to cell controllers that do not speak ROS."""
