"""Nodes: the only code that imports rclpy."""
