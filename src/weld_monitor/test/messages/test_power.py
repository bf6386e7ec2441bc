import math

import numpy as np
import pytest

from weld_monitor.core.errors import InputError
from weld_monitor.messages import codec
from weld_monitor.messages.power import CELL_STATE
from weld_monitor.samples import CellState, Header, Waveform


def test_zero_gas_flow_is_a_reading_only_if_the_publisher_says_so():
    def gas(**fields):
        return codec.decode(CELL_STATE, codec.encode_fields(CELL_STATE, fields)).gas_flow_l_min

    assert math.isnan(gas(current_a=200.0))
    assert (gas(has_gas_flow=True), gas(gas_flow_l_min=14.0)) == (0, 14)
    assert codec.decode(*codec.encode(CellState(gas_flow_l_min=0.0))).gas_flow_l_min == 0


def test_a_waveform_may_have_one_reading():
    sent = Waveform(Header(5), 2400.0, np.arange(48.0), np.empty(0))
    heard = codec.decode(*codec.encode(sent))
    assert (heard.current_a.tolist(), heard.duration_s) == (list(range(48)), 0.02)


@pytest.mark.parametrize(
    ("rate_hz", "currents", "voltages", "cause"),
    [
        (0.0, 5, 5, "set rate_hz"),
        (math.nan, 5, 5, "set rate_hz"),
        (5000.0, 5, 4, "as many"),
        (5000.0, 0, 0, "as many"),
        (1000.0, 2000, 0, "lasts 2 s"),
    ],
)
def test_a_bad_waveform_is_refused(rate_hz, currents, voltages, cause):
    sent = Waveform(Header(), rate_hz, np.ones(currents), np.ones(voltages))
    with pytest.raises(InputError, match=cause):
        codec.decode(*codec.encode(sent))
