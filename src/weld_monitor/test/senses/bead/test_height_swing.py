import math

from weld_monitor.senses.bead.height_swing import HeightSwing


def last(height_at):
    swing = HeightSwing()
    return [swing.percent(height_at(step / 4), step / 4) for step in range(80)][-1]


def test_waves_count_but_spatter_and_what_is_long_past_do_not():
    assert 14 < last(lambda mm: 2 + 0.2 * math.sin(2 * math.pi * mm / 5)) < 20
    assert last(lambda mm: 3 if mm == 18 else 2) == 0
    assert last(lambda mm: 2 + math.sin(mm) if mm < 14 else 2) == 0
