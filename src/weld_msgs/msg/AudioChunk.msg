# A piece of a sound stream, of any length.

std_msgs/Header header
uint32 rate_hz     # Hz
uint16 channels
float32[] samples  # interleaved, with full scale at -1 and 1
