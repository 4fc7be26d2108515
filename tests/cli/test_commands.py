"""`pins`, `api` and `accept`, on the example."""

import json

import pytest

from pincheck.cli import main
from tests.support.demo import moved_example
from tests.support.repositories import Repo


@pytest.fixture
def revision(tmp_path, monkeypatch):
    monkeypatch.chdir(moved_example(tmp_path))
    return Repo(tmp_path / "upstream").git("rev-parse", "HEAD")


def test_pins(revision, capsys):
    assert main(["pins", "--format", "json"]) == 0
    (pin,) = json.loads(capsys.readouterr().out)["pins"]
    assert (pin["revision"], pin["path"], pin["line"], pin["extras"]) == (revision, "pyproject.toml", 7, ["sdma"])


def test_api_works_outside_a_project_and_prints_what_it_found(revision, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    requirement = f"copy-engine @ git+{(tmp_path / 'upstream').as_uri()}@{revision}"
    assert main(["api", requirement, "copy_engine"]) == 0
    assert "copy_engine.wait(channel)" in capsys.readouterr().out
    assert main(["api", requirement, "copy_engine.put", "copy_engine.gone"]) == 2
    out, err = capsys.readouterr()
    assert "copy_engine.put(channel, dst, src, size)" in out and "copy_engine.gone" in err


def test_accept_ends_the_judging_by_earlier_pins(revision, capsys):
    assert main(["accept", "Copy_Engine", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["revision"] == revision
    assert main([]) == 0
