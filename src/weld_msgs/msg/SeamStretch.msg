# A piece of a weld's map: what the torch did there, and which senses judged it in time.

float64 start_mm    # mm from the start of the weld
float64 end_mm      # mm from the start of the weld
float64 start_s     # s from the start of the weld
float64 end_s       # s from the start of the weld
string zone         # unwelded, ignition, main or crater; only gross defects count outside main
string[] judged_by
