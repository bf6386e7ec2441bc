# Sent by the player before it plays a recording, and at its end. Only a rehearsal listens.

std_msgs/Header header
bool holds_whole_weld  # no part of the weld is missing, even if the arc burns at both ends
bool ended
