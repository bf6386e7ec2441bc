# A piece of the power source's waveform, sampled evenly at 1 to 100 kHz. Send one every 10 to
# 50 ms. The two arrays have the same length, or one is empty. The sign is ignored.

std_msgs/Header header
float64 rate_hz      # Hz
float32[] current_a  # A
float32[] voltage_v  # V
