# What one sense saw of a weld in the scan after it.

string sense
string direction    # forward, backward or unknown; if unknown, places count as if forward
float64 bead_mm     # mm, the length of the bead that it found
float64 start_mm    # mm into the scan at which the seam's start lies
NamedValue[] means  # of its measures, between the bead's ramps
