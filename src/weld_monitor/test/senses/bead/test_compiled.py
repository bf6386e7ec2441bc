import subprocess
import sys

import numpy as np
import pytest

from weld_monitor.senses.bead.gauge import compiled_measure
from weld_monitor.senses.bead.steps.numerics import cell_means, least_squares, quantile

STEPS = """
import ctypes, sys
from pathlib import Path
import numpy as np
from weld_monitor.senses.bead import machine_code
from weld_monitor.senses.bead.steps.compiled import c_function, step

@step
def total(count):
    return np.empty(count).size + {}

machine_code._folders = lambda: list(map(Path, sys.argv[1:]))
build = lambda: c_function(lambda count: total(count), "int32(int32)")
address = machine_code.address_of(build, [Path(__file__)])
print(ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int32)(address)(6), "numba" in sys.modules)
"""


def run(folder, added, *caches):
    """The result, whether it was compiled, and the warnings."""
    (folder / "steps.py").write_text(STEPS.format(added))
    command = [sys.executable, folder / "steps.py", *caches]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    value, was_compiled = done.stdout.split()
    return int(value), was_compiled == "True", done.stderr


def test_only_a_changed_step_or_a_damaged_file_is_compiled_anew(tmp_path):
    cache = tmp_path / "cache"
    assert run(tmp_path, 1, cache)[:2] == (7, True)
    assert run(tmp_path, 1, cache)[:2] == (7, False)
    (stored,) = cache.iterdir()
    stored.write_bytes(stored.read_bytes()[:-9])
    assert run(tmp_path, 1, cache)[:2] == (7, True)
    assert run(tmp_path, 2, cache)[:2] == (8, True)


def test_folders_that_cannot_be_written(tmp_path):
    no_folder = tmp_path / "steps.py"
    assert run(tmp_path, 1, no_folder, tmp_path / "home")[0] == 7
    assert any((tmp_path / "home").iterdir())
    value, _, warning = run(tmp_path, 1, no_folder)
    assert value == 7 and "compiled anew at each start" in warning


def test_only_a_bead_gauge_loads_llvm_and_it_needs_no_numba():
    compiled_measure()
    program = """
import sys
from weld_monitor.app.recipe import Recipe
from weld_monitor.senses.bead import gauge, settings
from weld_monitor.senses.bead.groove.sense import GrooveSense
GrooveSense(settings.BeadSettings())
assert "llvmlite" not in sys.modules
gauge.BeadGauge(settings.BeadSettings())
assert "numba" not in sys.modules and "scipy" not in sys.modules
import numba
assert numba.njit(lambda: 1)() == 1
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("decimals", [0, 1, 9])
@pytest.mark.parametrize("share", [0, 0.5, 0.7, 0.99])
def test_quantile(share, decimals):
    values = np.random.default_rng(0).normal(size=201).round(decimals)
    assert quantile(values, share) == np.sort(values)[int(share * len(values))]


def test_cell_means_between_uneven_points():
    u = np.array([0, 0.3, 2.5, 4.0])
    assert cell_means(u, 2 * u, -1.0, 1.0, 6) == pytest.approx([0, 1, 3, 5, 7, 8])


def test_least_squares_leaves_out_unused_points():
    u = np.arange(6.0)
    basis, values = np.array([u**0, u, u**2]), np.where(u == 2, 99, 1 - 2 * u + u**2 / 2)
    assert least_squares(basis, values, np.where(u == 2, 0.0, 1.0)) == pytest.approx([1, -2, 0.5])
    assert not least_squares(basis, values, np.zeros(6)).any()
