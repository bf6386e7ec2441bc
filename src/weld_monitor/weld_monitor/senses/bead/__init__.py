"""The laser profiler sense: bead dimensions and their grading."""
