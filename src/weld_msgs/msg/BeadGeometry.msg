# The dimensions of one laser profile. NaN was not measured. Left is the side of smaller x.

std_msgs/Header header       # of the profile
bool valid                   # whether a bead was measured
string reason                # why not
float64 quality              # 0 to 1: how completely and cleanly the section was seen
float64 width_mm             # mm, toe to toe along the plate
float64 height_mm            # mm, square to the plate; for a fillet, from root to face
float64 area_mm2             # mm2, above the line between the toes; for a fillet, down to the root
float64 offset_mm            # mm, the sensor's x midway between the toes
float64 standoff_mm          # mm from the sensor to the plate or root; larger is further
float64 tilt_deg             # degrees by which the plate comes nearer towards larger x
float64 left_toe_angle_deg   # degrees between plate and bead; 180 is flat
float64 right_toe_angle_deg  # degrees
float64 undercut_mm          # mm, the deeper groove beside a toe; 0 if shallower than floor_mm
float64 underfill_mm         # mm, a wide hollow below the plate; 0 if shallower than floor_mm
float64 misalignment_mm      # mm, the step between the plates
float64 floor_mm             # mm, the shallowest hollow that this profile could show
float64 left_leg_mm          # mm, fillet: root to toe
float64 right_leg_mm         # mm
float64 throat_mm            # mm, fillet: height of the largest inscribed isosceles triangle
float64 convexity_mm         # mm, fillet: face beyond the line between the toes; negative is concave
float64 layer_height_mm      # mm, wall: height gained since the previous layer
float64 w2_mm                # mm, width at a third of the height
float64 w3_mm                # mm, width at half the height
float64 h1_mm                # mm, height an eighth of the width left of the centre
float64 h2_mm                # mm, height at the centre
float64 h3_mm                # mm, height an eighth of the width right of the centre

# Points in the profile's own frame and z direction.
float64 left_toe_x_mm        # mm
float64 left_toe_z_mm        # mm
float64 right_toe_x_mm       # mm
float64 right_toe_z_mm       # mm
float64 crown_x_mm           # mm
float64 crown_z_mm           # mm
float64 root_x_mm            # mm, where the height is measured from
float64 root_z_mm            # mm
