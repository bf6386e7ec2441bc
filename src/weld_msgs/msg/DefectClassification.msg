# What a model made of one region of one frame.

std_msgs/Header header      # of the frame
string region               # its name in the recipe, or "frame"
uint32 x                    # px, left edge in the frame
uint32 y                    # px, top edge in the frame
uint32 width                # px
uint32 height               # px
string model
string label                # a class, "unknown" or, for a taught region, "good" or "anomaly"
NamedValue[] probabilities  # of each class, 0 to 1; empty for a taught region
float64 anomaly             # distance from good frames, 1 at the limit; NaN with no good class
float64 novelty             # distance from all training frames, 1 at the limit; NaN if taught
