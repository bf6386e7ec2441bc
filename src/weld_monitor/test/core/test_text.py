import pytest

from weld_monitor.core.text import beyond_limit


@pytest.mark.parametrize(
    ("value", "limit", "words"),
    [
        (171.2, 196.0, "171 mm, below its limit of 196 mm"),
        (0.5004, 0.5, "0.5004 mm, above its limit of 0.5 mm"),
        (1200.04, 1200.0, "1200.04 mm, above its limit of 1200.00 mm"),
    ],
)
def test_a_value_never_looks_like_the_limit_that_it_passed(value, limit, words):
    assert beyond_limit("gap", value, limit, " mm") == f"gap {words}"
