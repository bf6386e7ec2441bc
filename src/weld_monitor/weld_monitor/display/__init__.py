"""What RViz and the terminal show."""
