# Weld only while permit is true and heartbeat keeps changing.
# This is a quality stop, not a safety function.

uint8 ACTION_STOP=0      # zero, so that an empty message stops
uint8 ACTION_CONTINUE=1
uint8 ACTION_ADJUST=2    # continue, with the trims applied

uint8 PHASE_IDLE=0
uint8 PHASE_IGNITION=1
uint8 PHASE_MAIN=2
uint8 PHASE_CRATER=3     # the arc has just gone out
uint8 PHASE_SCAN=4       # the weld is over, and its verdict waits for the scan

uint8 VERDICT_NONE=0     # no weld yet, or it is not finished
uint8 VERDICT_OK=1
uint8 VERDICT_NOT_OK=2
uint8 VERDICT_NOT_DECIDABLE=3

std_msgs/Header header  # when it was decided
uint32 heartbeat        # counts the passes of the decision loop; wraps around
uint8 action
bool permit
bool latched            # the stop needs an acknowledgement
bool shadow             # the monitor only watches: permit stays true and the trims neutral
Trims trims
string cause            # for programs: a defect, or sensor_fault, starting, unknown_job and so on
string reason           # for people: the cause with its evidence
uint8 phase
uint32 weld             # counts the welds since the supervisor started, from 1
float64 position_mm     # mm, of the torch from the start of the weld
uint8 verdict           # on that weld, or on the round seam that was last inspected
uint32 job              # whose recipe is in use; 0 if the recipe has no table of jobs
std_msgs/Header frame   # of the newest frame that this command reflects
string sender           # names one start of one supervisor. Stop while you hear two
bool rehearsal          # it judges a simulated cell or a recording: no real weld may follow it
uint32 last_weld        # the latest weld that is finished, or 0; it stays while the next is welded
uint8 last_verdict      # on that weld
string last_part        # the serial number of the latest part that got a verdict
uint8 last_part_verdict # on that part; VERDICT_NONE while it is welded again
uint32 part_verdicts    # counts the verdicts on parts, revised ones too
uint32 seam_entry       # which of the recipe's seams is in use, from 1; 0 for none
