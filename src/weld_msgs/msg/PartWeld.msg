# One weld of a part.

uint32 weld     # its number, as in WeldSummary
string seam     # for people, such as "pass 2 of seam root"
string result   # ok, not_ok or not_decidable
string reason
uint32 repairs  # the number of the weld that it reworks, or 0
