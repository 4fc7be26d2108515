import pytest

from pincheck.model.options import DeclaredPin, Settings
from pincheck.pins.find import find_build_pins, find_builds
from tests.pins.samples import DIGEST, OTHER, PROJECT, SAMPLES, SHA, URL, SampleTree, all_pins, brief, fill, projects

SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last line end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_its_pins_and_where_they_are_written(name, saved):
    path, text, expected = SAMPLES[name]
    files = {path: SAVED[saved](fill(text))}
    pins = all_pins(files)
    assert brief(pins) == expected and not projects(files)[0].problems
    for pin in pins:
        written = fill(text).split("\n")[pin.span.line - 1][pin.span.column - 1 : pin.span.end_column - 1]
        if pin.kind == "version" or (pin.revision in (SHA, OTHER) and name != "submodules"):
            assert (pin.span.path, written) == (path, pin.revision)


@pytest.mark.parametrize(
    ("path", "text", "line", "cause"),
    [
        ("requirements.txt", "tiny\nengine=1.0\n", 2, "not a requirement"),
        ("requirements.txt", "\n-r gone.txt\n", 2, "does not exist"),
        ("requirements.txt", "engine @ git+<url>@${COMMIT}\n", 1, "not a git revision"),
        ("requirements.txt", "hg+<url>@1#egg=engine\n", 1, "not in git"),
        ("pyproject.toml", PROJECT + "dependencies = [\n", 4, "not valid TOML"),
        ("pyproject.toml", PROJECT + "dependencies = [1]\n", 1, "must be a string"),
        pytest.param("pyproject.toml", "a = " + "[" * 2000, 1, "limit", id="deep"),
        ("Pipfile.lock", '{\n"default": }', 2, "not valid JSON"),
        ("environment.yml", "dependencies:\n  - pip: [\n", 3, "not valid YAML"),
        ("setup.cfg", "[options]\ninstall_requires\n", 2, "not a valid setup.cfg"),
        ("setup.py", "import setuptools\nsetup(\n", 2, "not Python"),
        ("setup.py", "import setuptools\nsetup(install_requires=['e @ git+<url>@' + ask()])", 2, "does not give"),
        pytest.param("requirements.txt", "tiny>=1\n" * 501, 501, "limit", id="many pins"),
        pytest.param("requirements.txt", "tiny==" + "9" * 5000, 1, "limit", id="long version"),
        ("poetry.lock", '[[package]]\nname = "e"\nversion = "1"\nsource.type = "hg"', 2, "unknown type"),
        pytest.param("pyproject.toml", f'tool.poetry.dependencies.a = "1 || {"9" * 5000}"', 1, "correct", id="or"),
        ("pylock.toml", 'lock-version = "2.0"\n', 1, "lock-version"),
    ],
)
def test_a_pin_that_cannot_be_understood_names_its_file_and_line(path, text, line, cause):
    (problem,) = projects({path: text})[0].problems
    assert problem.startswith(f"{path}:{line}: ") and cause in problem


@pytest.mark.parametrize(("path", "text"), [("pyproject.toml", "a = DIGITS"), ("Pipfile.lock", '{"a": DIGITS}')])
def test_a_huge_number_is_no_crash(path, text):
    assert all("limit" in problem for problem in projects({path: text.replace("DIGITS", "9" * 5000)})[0].problems)


def test_a_problem_shows_no_credentials():
    (problem,) = projects({"requirements.txt": "svn+https://me:hunter2@example.org/engine\n"})[0].problems
    assert "hunter2" not in problem


def test_a_locks_digests_are_kept_only_if_every_file_has_one():
    path, text, _ = SAMPLES["uv_lock"]
    assert set(all_pins({path: text})[0].hashes) == {f"sha256:{DIGEST}"}
    assert all_pins({path: text.replace('.whl", hash = "sha256:<digest>"', '.whl"')})[0].hashes == ()


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "-r more/a.txt\n--extra-index-url <url>\n", "more/a.txt": "tiny\n"},
        {"pyproject.toml": '[tool.poetry.dependencies]\ntiny = "*"\n[[tool.poetry.source]]\nname = "a"\nurl = "<url>"'},
        {"pyproject.toml": PROJECT + 'dependencies = ["tiny"]\n[[tool.pdm.source]]\nname = "a"\nurl = "<url>"'},
        {"pixi.toml": '[pypi-dependencies]\ntiny = "*"\n[pypi-options]\nextra-index-urls = ["<url>"]'},
        {"Pipfile": '[[source]]\nname = "a"\nurl = "<url>"\n[packages]\ntiny = "*"'},
    ],
)
def test_a_pin_carries_the_indexes_of_its_file(files):
    assert [pin.extra_indexes for pin in all_pins(files)] == [(URL,)]


@pytest.mark.parametrize(
    "table",
    [
        '[tool.setuptools.dynamic]\ndependencies = {file = "a.list"}\noptional-dependencies.gpu = {file = ["b.list"]}',
        '[tool.hatch.metadata.hooks.requirements_txt]\nfilename = "a.list"\noptional-dependencies.gpu = ["b.list"]',
        '[tool.flit.metadata]\nrequires = ["tiny==1"]\nrequires-extra.gpu = ["engine==2"]',
    ],
)
def test_build_back_ends_give_dependencies(table):
    files = {"pyproject.toml": PROJECT + table, "a.list": "tiny==1", "b.list": "engine==2"}
    assert brief(all_pins(files)) == ["tiny 1", "engine 2 [gpu]"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("wanted = open('a.list').read().splitlines()", ["tiny 1"]),
        ("wanted = [l.strip() for l in (Path(__file__).parent / 'a.list').open() if l[:1] != '#']", ["tiny 1"]),
        ("wanted = ['e @ git+<url>@' + open('hash').read()[:8]]", ["e 5c3bc93a"]),
        ("wanted = ['tiny==1'] if platform.system() == 'Linux' else ['tiny==2']", ["tiny 1", "tiny 2"]),
        ("wanted = ['tiny==1']\nif sys.version_info < (3,):\n    wanted.append('old')", ["tiny 1"]),
        ("wanted = re.findall('[[a]+', 'a')", ["a any release"]),
    ],
)
def test_setup_py_is_folded(code, expected, recwarn):
    setup = f"from setuptools import setup\n{code}\nsetup(install_requires=wanted)\n"
    assert brief(all_pins({"setup.py": setup, "a.list": "# a\ntiny==1\n", "hash": SHA})) == expected
    assert not recwarn.list


def test_setup_py_never_runs_and_says_what_it_could_not_tell(tmp_path):
    code = f"import setuptools\nopen({str(tmp_path / 'ran')!r}, 'w')\nsetup(install_requires=['tiny', *ask()])\n"
    (project,) = projects({"setup.py": code})
    assert brief(project.pins) == ["tiny any release"] and project.notes[0].startswith("setup.py:3: only running")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "files",
    [
        {"a.sh": "PIN=$(cat ci/pin.txt)\npip install git+<url>@${PIN}\n", "ci/pin.txt": "<sha>\n"},
        {"a.sh": "git clone <url>\ncd engine\ngit checkout $(jq -r .hash pin.json)", "pin.json": '{"hash": "<sha>"}'},
        {"a.sh": "source version\ngit clone -b $TAG <url>", "version": 'TAG="<sha>"\n'},
        {"a.sh": 'WANTED="-U git+<url>@<sha>"\npip install $WANTED'},
        {"Dockerfile": "FROM a\nARG C=<sha>\nRUN wget <url>/raw/${C}/install.sh"},
        {"src/extra_deps.txt": "engine @ <url>/archive/<sha>.zip"},
        {"Dockerfile": "FROM a\nADD <url>.git#<sha> /src"},
        {"a.cmake": "set(A GIT_REPOSITORY <url> GIT_TAG <sha>)\nExternalProject_Add(a ${A} BUILD_BYPRODUCTS b)"},
        {"a.cmake": "list(APPEND A GIT_REPOSITORY <url>)\nlist(APPEND A GIT_TAG <sha>)\nFetchContent_Declare(a ${A})"},
        {"a.bzl": 'load(":b.bzl", "C")\nhttp_archive(url = "<url>/archive/%s.zip" % C)', "b.bzl": 'C = "<sha>"'},
    ],
)
def test_build_files_are_followed_to_the_revision(files):
    assert brief(all_pins(files)) == ["engine 5c3bc93"]


def test_build_files_repeat_no_manifest_and_take_no_download_for_a_commit():
    script = (
        "pip install -r requirements.txt -r <url>/a.txt\nwget https://example.org/java/17/archive/jdk-17.0.1.tar.gz"
    )
    assert brief(all_pins({"a.sh": script, "requirements.txt": "tiny==1"})) == ["tiny 1"]


def test_a_build_pin_that_cannot_be_read_is_passed_over_with_its_cause():
    tree = SampleTree({"Dockerfile": "FROM a\nARG COMMIT\nRUN pip install git+<url>@$COMMIT\n"})
    _, (reason,) = find_builds(tree, Settings())
    assert reason.startswith("Dockerfile:3: ") and "does not give" in reason and not find_build_pins(tree, Settings())


def test_a_script_whose_words_multiply_is_stopped():
    _, (reason,) = find_builds(SampleTree({"a.sh": 'A+=(pip)\nls "${A[@]}"\n' * 400}), Settings())
    assert "limit" in reason


def test_a_pin_keeps_its_patches():
    cmake = "ExternalProject_Add(a GIT_REPOSITORY <url> GIT_TAG <sha> PATCH_COMMAND git apply fix.patch)"
    bazel = 'git_repository(remote = "<url>", commit = "<other>", patches = ["//b:fix.patch"])'
    pins = all_pins({"a/CMakeLists.txt": cmake, "c/d.bzl": bazel})
    assert [pin.patches for pin in pins] == [("a/fix.patch",), ("b/fix.patch",)]


@pytest.mark.parametrize(
    ("text", "pattern", "expected"),
    [
        ("<sha>\n", "", ["engine 5c3bc93"]),
        ('{"hash": "<sha>", "sum": "<digest>"}', "", ["engine 5c3bc93"]),
        ('A="v1"\r\nB="v2"\r\n', 'B="(.*)"$', ["engine v2"]),
        ("<sha> <other>", "", []),
    ],
)
def test_a_declared_pin_is_read_from_any_file(text, pattern, expected):
    (project,) = projects({"pin": text}, Settings(pin=(DeclaredPin("engine", URL, "pin", pattern),)))
    assert brief(project.pins) == expected and bool(project.problems) != bool(expected)
