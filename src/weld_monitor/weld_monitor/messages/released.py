"""The fields of weld_msgs in earlier releases, for bags that store no definitions."""

from weld_monitor.messages import cdr

_RELEASE_0_1_0 = {
    "Acknowledgement": (
        "std_msgs/Header header, string source, bool accepted, string detail, uint32 weld"
    ),
    "ArcSound": (
        "std_msgs/Header header, float64 end_s, bool arc_on, string label, "
        "NamedValue[] probabilities, float64 anomaly_score, float64 level_db, float64 f0_hz, "
        "float64 hnr_db, float64 short_circuit_hz, float64 regularity, float32[] mel_db"
    ),
    "AudioChunk": ("std_msgs/Header header, uint32 rate_hz, uint16 channels, float32[] samples"),
    "BeadGeometry": (
        "std_msgs/Header header, bool valid, string reason, float64 quality, float64 width_mm, "
        "float64 height_mm, float64 area_mm2, float64 offset_mm, float64 standoff_mm, "
        "float64 tilt_deg, float64 left_toe_angle_deg, float64 right_toe_angle_deg, "
        "float64 undercut_mm, float64 underfill_mm, float64 misalignment_mm, float64 floor_mm, "
        "float64 left_leg_mm, float64 right_leg_mm, float64 throat_mm, float64 convexity_mm, "
        "float64 layer_height_mm, float64 w2_mm, float64 w3_mm, float64 h1_mm, float64 h2_mm, "
        "float64 h3_mm, float64 left_toe_x_mm, float64 left_toe_z_mm, float64 right_toe_x_mm, "
        "float64 right_toe_z_mm, float64 crown_x_mm, float64 crown_z_mm, float64 root_x_mm, "
        "float64 root_z_mm"
    ),
    "CellState": (
        "std_msgs/Header header, uint8 arc, uint32 job, string part, string seam, "
        "float64 current_a, float64 voltage_v, float64 wire_feed_m_min, "
        "float64 travel_speed_mm_s"
    ),
    "DefectClassification": (
        "std_msgs/Header header, string region, uint32 x, uint32 y, uint32 width, "
        "uint32 height, string model, string label, NamedValue[] probabilities, "
        "float64 anomaly, float64 novelty"
    ),
    "Evidence": (
        "std_msgs/Header header, string sense, uint8 status, string detail, "
        "NamedValue[] defects, NamedValue[] measures, uint8 arc, uint32 job"
    ),
    "Finding": (
        "string cause, bool sensor_fault, string[] senses, string reaction, float64 start_mm, "
        "float64 end_mm, float64 time_s, string detail"
    ),
    "NamedValue": ("string name, float64 value"),
    "Region": ("string name, uint32 x, uint32 y, sensor_msgs/Image image"),
    "Regions": (
        "std_msgs/Header header, uint32 frame_width, uint32 frame_height, Region[] regions"
    ),
    "RingInspection": (
        "std_msgs/Header header, bool found, string result, string reason, string part_type, "
        "float64 part_x_px, float64 part_y_px, float64 part_radius_px, float64 seam_x_px, "
        "float64 seam_y_px, float64 inner_radius_px, float64 outer_radius_px, "
        "float64 offset_px, float64 width_px, float64 min_width_px, float64 max_width_px, "
        "float64 continuity, float64 part_radius_mm, float64 inner_radius_mm, "
        "float64 outer_radius_mm, float64 offset_mm, float64 width_mm, float64 min_width_mm, "
        "float64 max_width_mm, float64 suspicion, float64 anomaly_score, float64 worst_deg, "
        "NamedValue[] defects, float32[] widths_px"
    ),
    "Trims": (
        "float64 travel_speed_percent, float64 wire_feed_percent, float64 voltage_v, "
        "float64 torch_offset_mm, float64 torch_height_mm"
    ),
    "WeldCommand": (
        "std_msgs/Header header, uint32 heartbeat, uint8 action, bool permit, bool latched, "
        "bool shadow, Trims trims, string cause, string reason, uint8 phase, uint32 weld, "
        "float64 position_mm, uint8 verdict, uint32 job, std_msgs/Header frame"
    ),
    "WeldSummary": (
        "std_msgs/Header header, uint32 weld, uint32 job, string part, string seam, "
        "bool shadow, bool finished, string result, string reason, float64 duration_s, "
        "float64 length_mm, float64 stop_s, float64 stop_mm, Finding[] findings, "
        "string[] degraded"
    ),
}
_RELEASES = (_RELEASE_0_1_0,)  # newest first
_SEPARATOR = f"\n{'=' * 80}\nMSG: "


def definitions(type_name: str) -> list[str]:
    """The type's text in each release that had it, with all the types that it may hold."""
    name = type_name.removeprefix("weld_msgs/msg/")
    image_and_header = "sensor_msgs/Image\n" + cdr.definition_text("sensor_msgs/msg/Image")
    texts = []
    for release in _RELEASES:
        if name in release:
            others = [f"weld_msgs/{other}\n{release[other]}" for other in release if other != name]
            own = _SEPARATOR.join([release[name], *others]).replace(", ", "\n")
            texts.append(_SEPARATOR.join([own, image_and_header]))
    return texts
