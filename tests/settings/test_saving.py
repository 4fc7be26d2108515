import signal
from pathlib import Path

import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.settings.saving import save_all


@pytest.fixture
def files(tmp_path):
    for name in "abc":
        (tmp_path / name).write_bytes(b"old")
    return {tmp_path / name: b"new" for name in "abc"}


def contents(folder):
    return [path.read_bytes() for path in sorted(folder.iterdir())]


def before_replacing(monkeypatch, name, act):
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda draft, target: (target.name == name and act(), replace(draft, target)))


def test_a_failure_half_way_puts_the_old_files_back(files, tmp_path, monkeypatch):
    def refuse():
        raise PermissionError(13, "Permission denied")

    before_replacing(monkeypatch, "c", refuse)
    with pytest.raises(NoVerdictError, match=r"c: cannot be written.*Nothing was changed"):
        save_all(files)
    assert contents(tmp_path) == [b"old"] * 3


def test_an_interrupt_waits_until_all_files_are_written(files, tmp_path, monkeypatch, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    before_replacing(monkeypatch, "b", lambda: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        save_all(files)
    assert contents(tmp_path) == [b"new"] * 3
