"""The plugin, in pytest runs of their own."""

import subprocess
import sys

from tests.support.moves import moved, pinning, release

PACKAGE = {
    "__init__": "from dep.core import Engine\n",
    "core": """\
LIMIT = 8
class Error(ValueError): pass
class Busy(Error): pass
class Engine:
    def __init__(self, rank): pass
    def __enter__(self): return self
    def __exit__(self, *error): pass
    def put(self, src, dst): pass
def put(src, dst, *more, size=0, **options): pass
def wait(channel, /): pass
async def drain(): pass
""",
}
TESTS = """\
import asyncio
import sys
import pytest

def test_calls_are_bound_and_recorded(pinned):
    core = pinned.fake("dep.core")
    import app
    app.send(1, 2)
    core.put(1, 2, 3, size=4, fast=True)
    assert core.put.calls == [
        {"src": 1, "dst": 2}, {"src": 1, "dst": 2, "more": (3,), "size": 4, "options": {"fast": True}}
    ]
    core.put.return_value = core.LIMIT = 9
    assert app.send(1, 2) == 9
    core.drain.return_value = 7
    assert asyncio.run(core.drain()) == 7

def test_a_module_that_is_already_imported_starts_afresh(pinned):
    assert "dep" not in sys.modules
    core = pinned.fake("dep.core")
    import app
    assert app.send(5, 6) != 9 and core.put.calls == [{"src": 5, "dst": 6}] and core.LIMIT == 8

def test_it_raises_as_the_module_would(pinned):
    core = pinned.fake("dep.core")
    for call in (lambda: core.put(1), lambda: core.wait(channel=1), lambda: core.wait(1, 2), core.Engine):
        pytest.raises(TypeError, call)
    pytest.raises(AttributeError, lambda: core.gone)
    pytest.raises(AttributeError, lambda: core.Engine(1).gone)
    pytest.raises(ModuleNotFoundError, pinned.fake, "dep.gone")
    with pytest.raises(ImportError):
        from dep.core import gone
    with pytest.raises(Exception, match="no pin"):
        pinned.fake("unpinned")
    core.wait.side_effect = core.Busy("later")
    with pytest.raises(core.Error, match="later") as caught:
        core.wait(1)
    assert isinstance(caught.value, ValueError)

def test_classes(pinned):
    dep = pinned.fake("dep")
    from dep.core import Engine
    class Own(Engine):
        def put(self, a, b):
            super().put(b, a)
    with pytest.raises(KeyError), Own(3) as engine:
        assert isinstance(engine, Engine)
        Own(rank=4).put(1, 2)
        raise KeyError
    assert dep.Engine.calls == [{"rank": 3}, {"rank": 4}] and Engine.put.calls == [{"src": 2, "dst": 1}]
"""
APP = "from dep.core import put\ndef send(a, b): return put(a, b)\n"


def run_pytest(folder, *words):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *words]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout


def test_stand_ins(project, upstream):
    project.commit(pinning(upstream, release(upstream, PACKAGE)) | {"app.py": APP, "test_app.py": TESTS})
    output = run_pytest(project.root)
    assert "\n4 passed" in output, output


def test_the_gate_as_items(project, upstream):
    moved(project, upstream, PACKAGE, {"core": PACKAGE["core"].replace("src, dst", "dst, src")}, {"app.py": APP})
    output = run_pytest(project.root, "--pincheck")
    assert "error[argument-moved]" in output and "FAILED pincheck::dep" in output and "1 failed, 1 passed" in output


def test_a_gate_that_could_not_look_fails(tmp_path):
    output = run_pytest(tmp_path, "--pincheck")
    assert "no pin" in output and "1 failed" in output


def test_a_run_that_does_not_use_it_loads_nothing_more(tmp_path):
    loaded = "sorted(name for name in sys.modules if name.startswith(('pincheck', 'msgspec')))"
    wanted = ["pincheck", "pincheck.testing", "pincheck.testing.plugin"]
    (tmp_path / "test_plain.py").write_text(f"import sys\ndef test(): assert {loaded} == {wanted}\n")
    assert "\n1 passed" in run_pytest(tmp_path)
