"""Fuses the senses' evidence into commands for the robot controller."""
