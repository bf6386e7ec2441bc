"""Weld Monitor: watches a robotic arc weld and tells the cell to continue, adjust or stop."""
