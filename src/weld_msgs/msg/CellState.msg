# What the cell controller reports, at 20 to 200 Hz. Leave NaN in what it does not have:
# a zero is taken as a reading.

uint8 ARC_UNKNOWN=0  # the monitor finds the arc from its sensors
uint8 ARC_OFF=1
uint8 ARC_ON=2       # the program is welding, or is trying to ignite

std_msgs/Header header
uint8 arc
uint32 job                 # selects the recipe, between welds
string part                # for the record
string seam                # for the record
float64 current_a          # A
float64 voltage_v          # V
float64 wire_feed_m_min    # m/min
float64 travel_speed_mm_s  # mm/s
float64 gas_flow_l_min     # l/min; zero is no reading, unless has_gas_flow is set
bool has_gas_flow          # set it if the cell has a flow meter
float64 x_mm               # mm, of the torch; read only if has_position is set
float64 y_mm               # mm
float64 z_mm               # mm
string robot_frame         # that the position counts from
bool has_position
bool scan                  # the cell is scanning its last weld, with the arc off
