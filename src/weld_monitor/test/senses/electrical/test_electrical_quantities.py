from weld_monitor.senses.electrical.quantities import beyond


def test_a_value_just_beyond_its_limit_is_not_worded_as_equal_to_it():
    assert beyond("current_a", 171.2, 196, "its") == "current 171 A, below its 196 A"
    assert beyond("current_a", 195.7, 196, "its") == "current 195.7 A, below its 196.0 A"
    assert beyond("voltage_v", 24.83, 24.8, "its") == "voltage 24.83 V, above its 24.8 V"
