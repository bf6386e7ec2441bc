# An attempt to clear a latched stop, and what came of it.

std_msgs/Header header
string source  # the interface that it came through
bool accepted
string detail
uint32 weld    # the latest weld, or 0 before the first
string by      # the person, login or address that gave it, if the interface tells
