import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.settings import Place, locate
from tests.support.repositories import write


@pytest.mark.parametrize(
    ("files", "asked", "root", "part", "folder"),
    [
        ("pyproject.toml app/a.py", "app/a.py", "", "app/a.py", ""),
        ("pyproject.toml tests/requirements.txt", "tests", "", "tests", ""),
        ("pyproject.toml libs/one/setup.py libs/one/x/a.py", "libs/one/x", "libs/one", "x", "libs/one/"),
        ("pyproject.toml app/setup.py app/__init__.py", "app", "", "app", ""),
        (".git/HEAD api/requirements.txt", "api", "api", "", "api/"),
        ("pyproject.toml inner/.git inner/src/a.py", "inner/src", "inner", "src", ""),
    ],
)
def test_finds_the_project_of_a_path(tmp_path, files, asked, root, part, folder):
    write(tmp_path, dict.fromkeys([".git/HEAD", *files.split()], ""))
    assert locate(tmp_path / asked) == Place(tmp_path.resolve() / root, part, folder)


def test_a_part_holds_whole_names_only(tmp_path):
    assert [Place(tmp_path, "app").holds(path) for path in ("app", "app/a.py", "apple/a.py")] == [True, True, False]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(NoVerdictError, match="nowhere: no such file"):
        locate(tmp_path / "nowhere")
