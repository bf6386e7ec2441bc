# One sense's verdict on one sample. Every sense sends this to the supervisor.

uint8 STATUS_UNKNOWN=0  # the sensor works, but this sample cannot be judged
uint8 STATUS_OK=1       # the sample was judged; see defects
uint8 STATUS_BLINDED=2  # dark, saturated, fogged or clipped: a fault only during a weld
uint8 STATUS_BROKEN=3   # frozen, dead or NaN: a fault at any time
uint8 STATUS_SET_POINT=4  # it gives what was set, not what it measured: no judgement, and no fault

uint8 ARC_UNKNOWN=0
uint8 ARC_OFF=1
uint8 ARC_ON=2

std_msgs/Header header  # of the sample
string sense            # the name of its section in the recipe
uint8 status
string detail           # why the status is not OK, or what was seen
NamedValue[] defects    # the probability, 0 to 1, of each defect that was looked for
NamedValue[] measures   # what was measured
uint8 arc               # whether this sense perceives an arc
uint32 job              # whose recipe judged the sample
NamedText[] reasons     # for each likely defect that has one, what was measured and its limit
uint32 seam_entry  # which of the recipe's seams judged it, as in the command
