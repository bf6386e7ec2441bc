import os
import subprocess
import sys

import numpy as np
import pytest

from weld_monitor.senses.bead.numerics import cell_means, least_squares, quantile

STEPS = """
from weld_monitor.senses.bead.compiled import machine_code, step

@step
def total(x, z, options):
    return x + z + options + {}

print(machine_code(total, 1.0, 1.0, 1.0)(1.0, 2.0, 3.0))
"""
# Numba then finds neither the install nor the home folder writable, even for root.
READ_ONLY = {"NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator", "NUMBA_CACHE_DIR": ""}


def run(folder, added, **environment):
    (folder / "steps.py").write_text(STEPS.format(added))
    command = [sys.executable, str(folder / "steps.py")]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return float(done.stdout), done.stderr


def test_a_changed_step_is_compiled_anew_and_a_damaged_cache_is_passed_over(tmp_path):
    cache = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    assert run(tmp_path, 1, **cache)[0] == 7
    assert run(tmp_path, 2, **cache)[0] == 8
    (index,) = (tmp_path / "cache").rglob("*.nbi")
    index.write_bytes(b"")
    assert run(tmp_path, 2, **cache)[0] == 8


def test_a_read_only_install_and_home(tmp_path, weld_home):
    pytest.importorskip("numba", "0.62")
    assert run(tmp_path, 1, **READ_ONLY)[0] == 7
    assert list((weld_home / "compiled").rglob("*.nbi"))
    value, warning = run(tmp_path, 1, **READ_ONLY, WELD_HOME=str(tmp_path / "steps.py"))
    assert value == 7 and "compiled anew at each start" in warning


def test_only_a_bead_gauge_imports_numba():
    program = """
import sys
from weld_monitor.app.recipe import Recipe
from weld_monitor.senses.bead import gauge, settings
from weld_monitor.senses.bead.groove.sense import GrooveSense
GrooveSense(settings.BeadSettings())
sys.exit("numba" in sys.modules)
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
