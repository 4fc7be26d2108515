"""`--fix` and `--diff`, on the example."""

import os

import pytest

from pincheck.cli import main
from pincheck.engine import porting
from tests.support.demo import moved_example
from tests.support.moves import answer
from tests.support.repositories import Repo


@pytest.fixture
def caller(tmp_path, monkeypatch):
    monkeypatch.chdir(moved_example(tmp_path))
    return tmp_path / "caller/link.py"


def test_the_patch_is_what_fix_writes(caller, capsysbinary):
    caller.write_bytes(original := caller.read_bytes().replace(b"\n", b"\r\n").rstrip())
    caller.chmod(0o750)
    assert main(["--diff"]) == 1 and caller.read_bytes() == original
    (caller.parent / "port.patch").write_bytes(capsysbinary.readouterr().out)
    assert main(["--fix"]) == 0 and caller.read_bytes() == original.replace(
        b"mine, theirs, size)\r", b"theirs, mine, size)\r"
    )
    assert os.name != "posix" or caller.stat().st_mode & 0o777 == 0o750
    Repo(caller.parent).git("apply", "--reverse", "port.patch")
    assert caller.read_bytes() == original


def test_a_silenced_call_is_left_alone(caller):
    caller.write_text(
        text := caller.read_text().replace("size)\n", "size)  # pincheck: ignore[argument-moved] meant\n")
    )
    assert main(["--fix"]) == 0 and caller.read_text() == text


def test_an_edit_made_meanwhile_is_kept(caller, monkeypatch, capsys):
    port = porting.port
    monkeypatch.setattr(porting, "port", lambda *given: (port(*given), caller.write_text("mine = 1\n"))[0])
    assert main(["--fix"]) == 2 and caller.read_text() == "mine = 1\n"
    assert "link.py was edited" in capsys.readouterr().err


def test_nothing_is_written_without_a_verdict(caller, capsys):
    text = caller.read_text()
    caller.with_name("broken.py").write_text("import copy_engine\ndef (:\n")
    status, report = answer(capsys, "--fix")
    assert (status, report["verdict"], caller.read_text()) == (2, "no verdict", text)


@pytest.mark.parametrize(
    "words", ["--fix --pin dep==1", "--write-defaults", "--diff --format sarif", "--fix --write-baseline known.json"]
)
def test_options_that_do_not_go_together(words, tmp_path, capsys):
    assert main([str(tmp_path), *words.split()]) == 2 and "no pin" not in capsys.readouterr().err
