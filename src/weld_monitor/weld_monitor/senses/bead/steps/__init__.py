"""The steps from a laser line's points to the dimensions of its section, which Numba compiles."""
