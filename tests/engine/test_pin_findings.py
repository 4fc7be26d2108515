import json

import pytest
from msgspec.structs import replace

from pincheck.engine.pin_findings import pin_findings
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Access, Options, Settings
from pincheck.pins.find import find_build_pins, find_projects
from pincheck.sources.folder import FolderTree
from pincheck.sources.store import Store
from tests.support.repositories import Repo, write


@pytest.fixture(scope="module")
def revisions(tmp_path_factory):
    """`old` and `new` are on main, `side` is on a branch from `old`, and only a pull request holds `loose`."""
    repo = Repo(tmp_path_factory.mktemp("pins") / "engine")
    found = {"url": repo.url, "old": repo.commit(message="Old")}
    repo.git("checkout", "-q", "--detach")
    found["loose"] = repo.commit(message="Loose")
    repo.git("update-ref", "refs/pull/1/head", "HEAD")
    repo.git("checkout", "-q", "-b", "release", found["old"])
    found["side"] = repo.commit(message="Side")
    repo.git("checkout", "-q", "main")
    found["new"] = repo.commit(message="New")
    repo.commit(message="Later")
    for tag, name in (("v1.1", "side"), ("v2.0", "new")):
        repo.git("tag", "-a", "-m", tag, tag, found[name])
    return found


@pytest.fixture
def run(tmp_path, revisions):
    def fill(text):
        for name, value in revisions.items():
            text = text.replace(f"<{name}>", value)
        return text

    def run(files, *, earlier="", builds=False, **options):
        write(tmp_path, {path: fill(text) for path, text in files.items()})
        tree, options = FolderTree(tmp_path), Options(**options)
        store, findings = Store(options.access, "3.12", tmp_path), []
        for project in find_projects(tree, Settings()):
            project = replace(project, pins=find_build_pins(tree, Settings())) if builds else project
            moves = [(replace(pin, revision=fill(earlier)), pin) for pin in project.pins if earlier]
            findings += pin_findings(tree, project, store, moves, options)
        run.messages = [finding.message for finding in findings]
        return [f"{finding.severity} {finding.code} {finding.span}" for finding in findings]

    return run


def pinned(revision, path="requirements.txt"):
    return {path: f"engine @ git+<url>@{revision}\n"}


def dockerfile(revision, path="Dockerfile"):
    return {path: f"FROM base\nRUN pip install git+<url>@{revision}\n"}


def manifest(*revisions):
    extras = "".join(f'e{n} = ["engine @ git+<url>@{each}"]\n' for n, each in enumerate(revisions))
    return {"pyproject.toml": f'[project]\nname = "caller"\n[project.optional-dependencies]\n{extras}'}


MATRIX = "jobs:\n a:\n  strategy: {matrix: {r: [<old>, <new>]}}\n  steps:\n  - run: pip install git+<url>@${{matrix.r}}"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (pinned("<old>") | dockerfile("<new>"), ["error pin-drift Dockerfile:2"]),
        (pinned("<old>") | dockerfile("v2.0"), ["error pin-drift Dockerfile:2"]),
        (pinned("<old>") | {"README.md": "\n`pip install git+<url>@<new>`."}, ["warning pin-drift README.md:2"]),
        (manifest("<old>") | pinned("<new>"), ["error pin-drift requirements.txt:1"]),
        (pinned("<new>") | dockerfile("v2.0"), []),
        ({"requirements.txt": "<url>/archive/v2.0.zip"} | dockerfile("<new>"), []),
        (pinned("v2.0") | dockerfile("<new>"), []),
        (pinned("<old>") | dockerfile("main"), []),
        (pinned("<old>") | {"README.md": "pip install git+<url>@COMMIT"}, []),
        (pinned("<old>") | {"CHANGELOG.md": "git+<url>@<new>"} | dockerfile("<new>", "tests/a/Dockerfile"), []),
        (pinned("<old>") | {".github/workflows/a.yml": MATRIX}, []),
        (pinned("<old>") | pinned("<new>", "requirements-next.txt"), []),
        (manifest("<old>", "<new>") | dockerfile("<new>"), []),
        (
            manifest("<old>")
            | {"b/a.py": ""}
            | pinned("<new>", "b/requirements.txt")
            | dockerfile("<new>", "b/Dockerfile"),
            [],
        ),
        (
            manifest("<old>")
            | {"b/a.py": ""}
            | pinned("<new>", "b/requirements.txt")
            | dockerfile("<side>", "b/Dockerfile"),
            ["error pin-drift b/Dockerfile:2"],
        ),
    ],
)
def test_copies_must_agree(run, files, expected):
    assert run(files) == expected


def test_build_pins_are_held_to_the_first_of_them(run):
    files = {"CMakeLists.txt": "ExternalProject_Add(a GIT_REPOSITORY <url> GIT_TAG <old>)"} | dockerfile("<new>")
    assert run(files, builds=True) == ["error pin-drift Dockerfile:2"]


def test_only_and_extra_leave_other_pins_alone(run):
    files = manifest("<loose>", "<new>") | dockerfile("<loose>")
    assert run(files, extra="E0") == ["warning pin-unmerged pyproject.toml:4"]
    assert run(files, extra="e1") == run(files, only=("tiny",)) == []


@pytest.mark.parametrize(
    ("revision", "code"),
    [("main", "pin-floating"), ("<loose>", "pin-unmerged"), ("v2.0", ""), ("<side>", ""), ("<old>", "")],
)
def test_a_pin_must_stay_where_it_is(run, revision, code):
    assert run(pinned(revision)) == [f"warning {code} requirements.txt:1"] * bool(code)


def test_the_default_branch_and_a_branchs_archive_float(run):
    assert len(run({"requirements.txt": "git+<url>\nb @ https://example.org/a/b/archive/main.zip"})) == 2
    assert run.messages == ["engine follows its default branch, which moves", "b follows the branch main, which moves"]


@pytest.mark.parametrize(
    ("earlier", "revision", "word"),
    [
        ("<new>", "<old>", "older"),
        ("<side>", "<new>", "diverged"),
        ("v2.0", "v1.1", "diverged"),
        ("v1.1", "v2.0", ""),
        ("<old>", "<new>", ""),
        ("<loose>", "<new>", ""),
    ],
)
def test_a_move_must_go_forwards(run, earlier, revision, word):
    assert run(pinned(revision), earlier=earlier) == ["warning pin-backwards requirements.txt:1"] * bool(word)
    assert word in "".join(run.messages)


def test_an_unreachable_repository_is_not_passed_in_silence(run):
    assert run(pinned("<old>"), access=Access(offline=True)) == ["note pin-unmerged requirements.txt:1"]


def test_a_lock_must_be_in_step(run):
    files = {
        "pyproject.toml": '[project]\nname = "caller"\ndependencies = ["tiny>=2",\n"added"]',
        "uv.lock": '[[package]]\nname = "tiny"\nversion = "1.0"',
    }
    assert run(files) == ["error lock-mismatch pyproject.toml:3", "warning lock-mismatch pyproject.toml:4"]
    assert run.messages == ["uv.lock holds tiny 1.0, but the manifest asks for >=2", "uv.lock lacks added"]


def from_git(commit):
    return {"url": "<url>", "vcs_info": {"vcs": "git", "commit_id": commit}}


@pytest.mark.parametrize(
    ("requirement", "version", "origin", "severity"),
    [
        ("Engine==1.0", "1.0.0+cpu", None, ""),
        ("engine==1.0", "1.1", None, "error"),
        ("engine>=2", "1.1", None, "error"),
        ("engine==1; os_name=='a'\nengine==2; os_name=='b'", "2", None, ""),
        ("absent", "1", None, "error"),
        ("absent; os_name=='a'", "1", None, ""),
        ("engine @ git+<url>@<old>", "1", from_git("<old>"), ""),
        ("engine @ git+<url>@v2.0", "1", from_git("<new>"), ""),
        ("engine @ git+<url>@<old>", "1", from_git("<new>"), "error"),
        ("engine @ git+<url>@<old>", "1", None, "error"),
        ("engine @ git+<url>@<old>", "1+git<old>", None, ""),
        ("engine @ git+<url>@<old>", "1", {"url": "file:///src", "dir_info": {"editable": True}}, "warning"),
    ],
)
def test_the_environment_must_hold_the_pin(run, monkeypatch, requirement, version, origin, severity):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    folder = ".venv/lib/python3.12/site-packages/engine-1.dist-info"
    files = {"requirements.txt": requirement, f"{folder}/METADATA": f"Name: engine\nVersion: {version}\n"}
    files |= {f"{folder}/direct_url.json": json.dumps(origin)} if origin else {}
    assert run(files, installed=True) == [f"{severity} pin-not-installed requirements.txt:1"] * bool(severity)
    assert run(files) == []


def test_an_environment_that_is_gone_gives_no_verdict(run, monkeypatch, tmp_path):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "gone"))
    with pytest.raises(NoVerdictError, match="no Python environment"):
        run({"requirements.txt": "tiny"}, installed=True)
