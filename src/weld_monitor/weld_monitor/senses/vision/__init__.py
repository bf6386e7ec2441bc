"""The camera sense: frames, regions of interest and defect classes."""
