"""What judges a weld, one folder for each kind of sense."""
