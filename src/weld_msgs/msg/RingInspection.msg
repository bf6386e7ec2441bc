# One round part, from one picture. What was not measured is NaN.
# Pixel centres lie on whole coordinates. Angles run clockwise on screen from +x.

std_msgs/Header header   # of the picture
bool found               # whether a part with a seam is in view
string result            # ok, not_ok or not_decidable; the supervisor gives the command
string reason            # the defects, or the doubt
string part_type         # its name in the recipe, or empty

float64 part_x_px        # px, the part's centre
float64 part_y_px        # px
float64 part_radius_px   # px
float64 seam_x_px        # px, the seam's centre
float64 seam_y_px        # px
float64 inner_radius_px  # px, the seam's inner edge
float64 outer_radius_px  # px, the seam's outer edge
float64 offset_px        # px, between the two centres
float64 width_px         # px, the median round the seam
float64 min_width_px     # px, over any 11 degrees
float64 max_width_px     # px, over any 11 degrees
float64 continuity       # 0 to 1, the share of the circle that has a seam

float64 part_radius_mm   # mm; these need ring.mm_per_px
float64 inner_radius_mm  # mm
float64 outer_radius_mm  # mm
float64 offset_mm        # mm
float64 width_mm         # mm
float64 min_width_mm     # mm
float64 max_width_mm     # mm

float64 suspicion        # 0 to 1, the classifier's probability of a defect in the worst tile
float64 anomaly_score    # against the taught good seams; the limit is 1
float64 worst_deg        # degrees, where the surface looks worst
NamedValue[] defects     # 0 to 1 for each defect looked for; 0.5 and above rejects
float32[] widths_px      # px, for each degree; NaN in a gap
