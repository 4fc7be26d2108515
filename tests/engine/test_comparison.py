import pytest

from pincheck.cli import main
from tests.support.moves import answer, pinning, release

OLD = """\
ON = 1
def put(src, dst): pass
def wait(timeout=1, poll=ON): pass
def send(data, unit=0, **kwargs): pass
def read(size, flags=0): pass
def mode(level=0): pass
class Tile:
    def fill(self): pass
"""
NEW = """\
def put(dst, src): pass
def wait(timeout=2, poll=1): pass
def send(data, **kwargs): pass
def read(size, *, flags=0): pass
def mode(level): pass
def fresh(): pass
"""
CALLER = "import dep\ndep.put(p, q)\ndep.wait(timeout=3)\ndep.read(1, 2)\n"


@pytest.fixture
def commits(upstream):
    first = release(upstream, {"__init__": "from dep.core import *\n", "core": OLD})
    swap = release(upstream, {"core": OLD.replace("src, dst", "dst, src")}, "Swap")
    return first, swap, release(upstream, {"core": NEW}, "Rework"), release(upstream, {"core": f"{NEW}# more\n"})


def sides(upstream, commits):
    return [f"dep @ git+{upstream.url}@{commits[at]}" for at in (0, -1)]


def test_outside_a_project_all_changes_come_silent_first(upstream, commits, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    changes = answer(capsys, "diff", *sides(upstream, commits))[1]["changes"]
    assert [(each["symbol"], each["kind"]) for each in changes] == [
        ("dep.put", "moved"),
        ("dep.send", "swallowed"),
        ("dep.wait", "default"),
        ("dep.ON", "removed"),
        ("dep.Tile", "removed"),
        ("dep.core.ON", "removed"),
        ("dep.read", "refused"),
        ("dep.send", "refused"),
        ("dep.mode", "required"),
        ("dep.fresh", "added"),
    ]
    assert [each["commit"] for each in changes] == [commits[1], *[commits[2]] * 9]


def test_inside_a_project_the_rest_is_counted(project, upstream, commits, monkeypatch, capsys):
    project.commit(pinning(upstream, commits[0]) | {"app.py": CALLER})
    monkeypatch.chdir(project.root)
    assert main(["diff", *sides(upstream, commits)]) == 0
    text = capsys.readouterr().out
    assert text.startswith("silent    dep.put: argument 1 was `src` and is now `dst`")
    assert f"{commits[1][:7]} Swap" in text and "app.py:4" in text and "dep.wait" not in text
    assert "2 changes touch this project, 1 of them silent; 8 more do not" in text

    project.write(pinning(upstream, commits[-1]))
    assert answer(capsys)[1]["pins"][0]["other_changes"] is None
    assert main(["--format", "markdown"]) == 1 and "8 other changes do not touch" in capsys.readouterr().out
