"""The web console: the cell live, and its history, reviews and teach-in."""
