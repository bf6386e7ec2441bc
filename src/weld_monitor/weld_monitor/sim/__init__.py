"""A simulated welding cell. No detector imports it."""
