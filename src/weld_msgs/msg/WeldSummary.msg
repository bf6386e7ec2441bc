# Sent when a weld starts, when its findings change, and once it is finished.

std_msgs/Header header
uint32 weld
uint32 job
string part
string seam
bool shadow
bool finished
string result       # ok, not_ok or not_decidable
string reason
float64 duration_s  # s
float64 length_mm   # mm
float64 stop_s      # s from the start of the weld to the stop, also in shadow mode; NaN with none
float64 stop_mm     # mm; NaN with no stop
Finding[] findings
string[] degraded   # the optional senses that were missing for part of the weld
string sender       # as in the command; together with `weld` it names the weld
SeamStretch[] seam_map  # the whole seam in order, once it is finished
NamedValue[] unseen_mm  # mm of the main phase that each sense did not judge, once it is finished
uint32 repairs          # the number of the weld that this one reworks, or 0; once it is finished
bool length_assumed  # the cell gave no position and no speed, so each mm rests on the recipe's speed
string robot_frame   # of the findings' coordinates; empty if the cell gives no position
ScanPass[] scans       # one for each sense that scanned the weld, once it is finished
NamedValue[] measures  # of the whole weld, such as layer_height_mm and fill_percent; once it is finished
