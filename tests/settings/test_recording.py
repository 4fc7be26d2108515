import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.settings import load, record_accepted

PROJECT = '# Keep me.\n[project]\nname   = "caf\u00e9"  # and me\n'
ACCEPTED = '[tool.pincheck.accepted]\ndep = "abc"\n'


def recorded(root, data):
    (root / "pyproject.toml").write_bytes(data)
    record_accepted(root, "dep", "abc")
    assert [file.name for file in root.iterdir()] == ["pyproject.toml"]
    return (root / "pyproject.toml").read_bytes()


def test_creates_the_manifest(tmp_path):
    record_accepted(tmp_path, "dep", "abc")
    assert (tmp_path / "pyproject.toml").read_bytes() == ACCEPTED.encode()


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")])
def test_keeps_the_rest_of_the_file(tmp_path, newline, encoding):
    before, after = (text.replace("\n", newline).encode(encoding) for text in (PROJECT, f"{PROJECT}\n{ACCEPTED}"))
    assert recorded(tmp_path, before) == after


def test_replaces_the_earlier_revision_under_any_spelling(tmp_path):
    text = '[tool.pincheck.accepted]\nDEP = "{}"  # why\nother = "1"\n\n' + PROJECT
    assert recorded(tmp_path, text.format("old").encode()) == text.format("abc").encode()


@pytest.mark.parametrize(
    "text",
    [
        '[tool.pincheck]\npython = "3.9"',
        '[tool]\npincheck = {python = "3.9"}\n',
        'tool.pincheck.python = "3.9"\n[project]\n',
        '[tool.pincheck]\npython = "3.9"\naccepted = {}\n',
        '[tool.pincheck]\naccepted.dep = "old"\npython = "3.9"\n',
        '[tool.pincheck]\npython = "3.9"\n[project]\n[tool.pincheck.accepted]\n[tool.ruff]\n',
    ],
)
def test_any_way_of_writing_the_table_works(tmp_path, text):
    recorded(tmp_path, text.encode())
    assert (load(tmp_path).accepted, load(tmp_path).python) == ({"dep": "abc"}, "3.9")


@pytest.mark.parametrize("data", [b"[project", b"# caf\xe9\n"])
def test_a_broken_file_is_left_alone(tmp_path, data):
    with pytest.raises(NoVerdictError, match=r"pyproject\.toml"):
        recorded(tmp_path, data)
    assert (tmp_path / "pyproject.toml").read_bytes() == data
