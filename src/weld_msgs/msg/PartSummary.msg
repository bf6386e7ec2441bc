# Sent after each weld of a part, and when the cell leaves a part that lacks a seam.
# A rework or a repeated seam revises the verdict, so keep the last one for each part.

std_msgs/Header header
string part        # the serial number; empty if the cell gives none
uint32 job         # of its latest weld
bool shadow
bool finished      # until then the result is not_decidable
string result      # ok, not_ok or not_decidable
string reason
PartWeld[] welds   # in the order of welding
string[] missing   # the seams that were not welded
string[] repeated  # the seams that were welded again after they were ok
string sender      # as in the command; with the number of its first weld it names the part
