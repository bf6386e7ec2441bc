# A stretch of seam with a defect, or one that a sense could not judge.

string cause       # the defect's name, or sensor_fault
bool sensor_fault  # true if this says nothing about the weld itself
string[] senses
string reaction    # record, warn, adjust or stop
float64 start_mm   # mm from the start of the weld
float64 end_mm     # mm from the start of the weld
float64 time_s     # s from the start of the weld to the decision
string detail
float32[] start_xyz_mm  # mm, in the summary's robot_frame; empty if the cell gives no position
float32[] end_xyz_mm    # mm
