# Offsets from the programmed values, not increments. All zero is neutral.

float64 travel_speed_percent  # % of the programmed speed
float64 wire_feed_percent     # % of the programmed feed
float64 voltage_v             # V
float64 torch_offset_mm       # mm, along the profiler's x axis
float64 torch_height_mm       # mm, away from the plate
