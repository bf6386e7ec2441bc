"""A line laser and a plain camera, as a profiler."""
