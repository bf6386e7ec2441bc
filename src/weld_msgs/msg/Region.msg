# A named crop of a frame.

string name
uint32 x                 # px, of its left edge in the frame
uint32 y                 # px, of its top edge in the frame
sensor_msgs/Image image  # mono8 or bgr8
