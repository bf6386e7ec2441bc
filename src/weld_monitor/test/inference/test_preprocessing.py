import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from weld_monitor.core.errors import InputError
from weld_monitor.inference.preprocessing import Preprocessing

sides = st.integers(1, 700)


@given(sides, sides, st.sampled_from([(), (1,), (3,)]), st.booleans(), st.integers(0, 255))
def test_any_frame_becomes_the_input(rows, columns, channels, colour, level):
    pixels = np.full((rows, columns, *channels), level, np.uint8)
    prepared = Preprocessing(width=48, height=32, colour=colour).prepare(pixels)
    assert prepared.shape == (32, 48, 3 if colour else 1)
    assert (prepared == level).all()


def test_fine_stripes_do_not_alias():
    stripes = np.zeros((1024, 1280), np.uint8)
    stripes[:, ::4] = 200
    assert np.ptp(Preprocessing(width=150, height=96).prepare(stripes)) <= 1


@pytest.mark.parametrize(
    "pixels",
    [np.zeros((9, 9), np.uint16), np.zeros((0, 9), np.uint8), np.zeros((9, 9, 4), np.uint8)],
)
def test_other_arrays_are_refused(pixels):
    with pytest.raises(InputError, match="8-bit"):
        Preprocessing(width=32, height=32).prepare(pixels)
