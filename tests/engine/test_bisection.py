import pytest

from pincheck.cli import main
from pincheck.engine.search import turn
from tests.support.moves import answer, manifest, pinning, release

FITS, BREAKS = "def put(a, b): return a, b\n", "def put(b, a): return a, b\n"
CALLER = {"app.py": "from dep import m\nm.put(p, q)\n"}


def history(upstream, story):
    """`=` and `x` change the module in use, so that the caller fits or breaks. `.` changes another file."""
    changes = {"=": {"m": FITS}, "x": {"m": BREAKS}, ".": {"other": ""}}
    return [
        release(upstream, {name: f"{text}# {at}\n" for name, text in changes[mark].items()}, f"Change {at}")
        for at, mark in enumerate(story)
    ]


def ends(capsys, project, *words):
    found = answer(capsys, "bisect", "dep", project.root, *words)[1]
    return found["last_good"], found["first_bad"]


def test_a_break_that_is_reverted_does_not_stop_the_pin(project, upstream, capsys):
    commits = history(upstream, "=x.=..x.")
    project.commit(pinning(upstream, commits[0]) | CALLER)
    assert ends(capsys, project, "--to", commits[4]) == (commits[4], None)
    assert ends(capsys, project) == (commits[5], commits[6])
    assert main(["bisect", "dep", str(project.root)]) == 0
    text = capsys.readouterr().out
    assert "\n  =xx===xx\n" in text and f"first bad: {commits[6][:7]} Change 6\n  app.py:2  [argument-moved]" in text
    assert not project.git("status", "--porcelain")


def test_after_a_move_that_broke_the_code_it_starts_from_the_earlier_pin(project, upstream, capsys):
    commits = history(upstream, "=.x.")
    project.commit(pinning(upstream, commits[0]) | CALLER)
    project.commit(pinning(upstream, commits[3]))
    assert ends(capsys, project) == (commits[1], commits[2])


def test_releases(project, index, capsys):
    for version, text in (("1.0", FITS), ("1.1", FITS), ("1.2", BREAKS), ("2.0", BREAKS), ("2.1", BREAKS)):
        index.add_wheel("dep", version, {"dep/__init__.py": "", "dep/m.py": text}, yanked=version == "1.2")
    project.commit(manifest("dep==1.1") | CALLER)
    assert ends(capsys, project) == ("1.1", "2.0")
    assert main(["bisect", "dep", str(project.root), "--to", "1.0"]) == 2 and "before" in capsys.readouterr().err


@pytest.mark.parametrize("likely", [[], [3], [2, 5, 6], list(range(10))])
def test_the_search_is_right_whatever_it_takes_to_be_likely(likely):
    assert [turn(0, 9, likely, first.__le__) for first in range(1, 10)] == list(range(1, 10))
