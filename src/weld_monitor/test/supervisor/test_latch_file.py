from weld_monitor.supervisor.causes import Cause
from weld_monitor.supervisor.latch_file import LatchFile

HOLE = Cause("burn_through", "a hole")


def test_a_weld_under_way_is_a_stop_until_it_is_cleared(tmp_path):
    path = tmp_path / "latch.json"
    LatchFile(path).save(None, True, 0)
    second = LatchFile(path)
    second.save(second.restored, False, 0)
    third = LatchFile(path)
    assert third.restored.name == "interrupted"
    third.save(None, False, 0)
    assert not list(tmp_path.iterdir())


def test_a_stop_that_could_not_be_stored_is_not_lost(tmp_path):
    folder, away = tmp_path / "latches", tmp_path / "away"
    file = LatchFile(folder / "latch.json")
    file.save(None, True, 0)
    folder.rename(away)
    folder.touch()
    file.save(HOLE, False, 0.1)
    assert file.fault.name == "no_storage"
    assert LatchFile(away / "latch.json").restored
    folder.unlink()
    file.save(HOLE, False, 2)
    assert (file.fault, LatchFile(folder / "latch.json").restored) == (None, HOLE)
