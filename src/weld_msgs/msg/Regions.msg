# The regions of interest of one frame.

std_msgs/Header header  # of the frame
uint32 frame_width      # px
uint32 frame_height     # px
Region[] regions
