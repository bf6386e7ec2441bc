"""The camera: its sources, its tones and whether it can see."""
