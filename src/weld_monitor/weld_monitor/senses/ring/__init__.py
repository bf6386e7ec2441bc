"""The round-seam sense, triggered once a part."""
