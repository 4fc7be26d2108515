import sys

import pytest

from pincheck.model.errors import NoVerdictError
from pincheck.settings import load
from tests.support.repositories import write

RUNNING = f"3.{sys.version_info.minor}"


def loaded(root, text, **others):
    write(root, {"pyproject.toml": text, **others})
    return load(root)


def test_a_project_needs_no_manifest(tmp_path):
    assert load(tmp_path).python == RUNNING


@pytest.mark.parametrize(
    ("allowed", "python"),
    [
        (">=3.9", "3.9"),
        (">= 3.10, <3.13", "3.10"),
        ("<3.13,>=3.8.1", "3.8"),
        ("< 3.13", RUNNING),
        ("!=3.7.*,>3.6", "3.6"),
        ("==3.12.*", "3.12"),
        ("~=3.9", "3.9"),
        (">=3.8,>=3.9", "3.9"),
        (">=2.7,!=3.0.*", RUNNING),
        ("^3.12 || ~3.9", "3.9"),
        ("3.9.*", "3.9"),
    ],
)
@pytest.mark.parametrize("table", ["[project]\nrequires-python", "[tool.poetry.dependencies]\npython"])
def test_python_is_the_floor_of_what_is_allowed(tmp_path, table, allowed, python):
    assert loaded(tmp_path, f'{table} = "{allowed}"').python == python


@pytest.mark.parametrize(
    ("content", "python"),
    [
        ("3.12.4\n3.8\n", "3.12"),
        ("# was 3.8\npypy3.10-7.3.15\n", "3.10"),
        ("3.13t\r\n".encode("utf-16"), "3.13"),
        ("system\n", "3.9"),
        ("anaconda3-2023.03\n", "3.9"),
    ],
)
def test_python_version_file_comes_before_the_floor(tmp_path, content, python):
    assert loaded(tmp_path, '[project]\nrequires-python = ">=3.9"', **{".python-version": content}).python == python


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_setting_comes_first_however_the_file_is_saved(tmp_path, encoding):
    text = '[tool.pincheck]\r\npython = "3.10.2"\r\n'.encode(encoding)
    assert loaded(tmp_path, text, **{".python-version": "3.12"}).python == "3.10"


def test_package_names_are_normalised(tmp_path):
    settings = loaded(tmp_path, '[tool.pincheck]\naccepted = {My_Dep = "1"}\noverride = [{packages = ["A.b"]}]')
    assert (settings.accepted, settings.override[0].packages) == ({"my-dep": "1"}, ("a-b",))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("fail_on = 'warning'", "unknown setting `fail_on`. Did you mean `fail-on`?"),
        ("override = [{path = ['a']}]", "`path` in `override[0]`. Did you mean `paths`?"),
        ("pin = [{package = 'a', uri = 'b'}]", "Did you mean `url`?"),
        ("pin = [{package = 'a', url = 'b'}]", "missing required field `file`"),
        ("python = 3.10", "`python`: expected `str`"),
        ("python = 'py311'", 'such as "3.11"'),
        ("exclude = 'build'", "`exclude`: expected `array`"),
        ("severity = {unused-ignore = 'fatal'}", '"error", "warning" or "note"'),
        ("fail-on = 'note'", 'Give "error" or "warning"'),
        ("min-checked = 90", "from 0 to 1"),
        ("min-checked = nan", "from 0 to 1"),
        ("baseline = '../known.json'", "leaves the project"),
        ("baseline = '/known.json'", "leaves the project"),
        ("override = [{ignore = ['unused-ignore']}]", "names nothing"),
        ("[broken", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_way_out(tmp_path, text, said):
    with pytest.raises(NoVerdictError, match=r"^pyproject\.toml") as raised:
        loaded(tmp_path, f"[tool.pincheck]\n{text}\n")
    assert said in str(raised.value)
