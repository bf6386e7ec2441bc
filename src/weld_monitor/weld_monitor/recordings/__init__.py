"""Bags, video, sound and tables, read as (time, name, sample)."""
