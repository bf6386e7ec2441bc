"""Converts between samples and serialized ROS messages, without ROS."""
