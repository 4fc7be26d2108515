"""Whole runs against an index: ranges, alternatives, monorepos, extras, and each way to get no verdict."""

import json

import pytest

import pincheck
from pincheck.cli import main
from pincheck.engine import workers
from tests.support.cases import CASES, differences, read_case
from tests.support.repositories import write

RELEASES = {
    "1.0": "__version__ = '1.0'\ndef put(a): ...\ndef old(): ...\n",
    "2.0": "__version__ = '2.0'\ndef put(a): ...\ndef old(): ...\ndef new(): ...\n",
    "3.0": "__version__ = '3.0'\ndef put(a): ...\ndef new(): ...\n",
}
BOTH = "import dep\ndep.old()\ndep.new()\n"


@pytest.fixture
def check(index, tmp_path):
    for version, text in RELEASES.items():
        index.add_wheel("dep", version, {"dep/__init__.py": text})

    def run(files, **options):
        write(tmp_path, files)
        return pincheck.check(tmp_path, **options)

    return run


def places(report):
    return [str(finding.span) for finding in report.findings if finding.severity == "error"]


def manifest(dependencies=(), name="app", **extras):
    optional = "".join(f"{extra} = {json.dumps(pins)}\n" for extra, pins in extras.items())
    head = f'[project]\nname = "{name}"\nversion = "1"\ndependencies = {json.dumps(dependencies)}\n'
    return f"{head}[project.optional-dependencies]\n{optional}"


@pytest.mark.parametrize(
    ("specifier", "lines"),
    [("==2.0", []), (">=2,<3", []), ("<3", []), (">=1,<3", [3]), (">=2", [2]), ("", [2]), (">=1", [2, 3])],
)
def test_a_range_is_checked_at_its_floor_and_its_newest(specifier, lines, check):
    report = check({"requirements.txt": f"dep{specifier}", "app.py": BOTH})
    assert places(report) == [f"app.py:{line}" for line in lines]


def test_a_fault_at_both_ends_is_one_finding(check):
    assert places(check({"requirements.txt": "dep>=1", "app.py": "import dep\ndep.put()\n"})) == ["app.py:2"]


@pytest.mark.parametrize(
    "test",
    [
        "hasattr(dep, 'new')",
        "Version(dep.__version__) >= Version('2')",
        "int(dep.__version__.split('.')[0]) >= 2",
        "not metadata.version('dep').startswith('1.')",
    ],
)
def test_a_guard_is_decided_at_each_end(test, check):
    head = "import dep\nfrom importlib import metadata\nfrom packaging.version import Version\n"
    right, wrong = (
        f"{head}if {test}:\n    dep.{a}()\nelse:\n    dep.{b}()\n" for a, b in (("new", "old"), ("old", "new"))
    )
    report = check({"requirements.txt": "dep>=1", "right.py": right, "wrong.py": wrong})
    assert places(report) == ["wrong.py:5", "wrong.py:7"]


def test_each_alternative_is_checked_and_an_extra_selects_one(check):
    files = {"pyproject.toml": manifest(legacy=["dep==1.0"], modern=["dep==3.0"]), "run.py": BOTH}
    assert places(check(files)) == ["run.py:2", "run.py:3"]
    assert places(check({}, extra="legacy")) == ["run.py:3"]


def test_each_branch_of_a_marker_is_checked(check):
    pins = "dep==1.0; sys_platform == 'win32'\ndep==3.0; sys_platform != 'win32'\n"
    assert places(check({"requirements.txt": pins, "app.py": BOTH})) == ["app.py:2", "app.py:3"]


def test_each_project_of_a_monorepo_has_its_own_pins(check):
    files = {f"{name}/pyproject.toml": manifest([f"dep=={v}"], name) for name, v in (("a", "1.0"), ("b", "3.0"))}
    assert places(check(files | {"a/run.py": BOTH, "b/run.py": BOTH})) == ["a/run.py:3", "b/run.py:2"]


def test_a_preview_changes_nothing_and_counts_what_it_breaks(check, tmp_path):
    report = check({"requirements.txt": "dep==2.0", "app.py": BOTH}, pins="dep==3.0")
    assert places(report) == ["app.py:2"] and (tmp_path / "requirements.txt").read_text() == "dep==2.0"
    (note,) = (finding for finding in report.findings if finding.code == "pin-moved")
    assert str(note.span) == "requirements.txt:1" and "1 error" in note.message


def test_only_reads_no_other_package(check, index):
    files = {"requirements.txt": "dep==3.0\nabsent==1.0", "app.py": BOTH + "import absent\n"}
    assert places(check(files, only="dep")) == ["app.py:2"]
    assert not any("absent" in path for path, _ in index.requests)


@pytest.mark.parametrize(
    ("inner", "found"),
    [
        ("import dep\n", ["app/inner.py:1"]),
        ("try:\n    import dep\nexcept ImportError:\n    dep = None\n", []),
        ("def run():\n    import dep\n", []),
    ],
)
def test_an_extra_that_the_package_always_imports(inner, found, check):
    files = {"app/__init__.py": "from . import inner\n", "app/inner.py": inner, "app/plugin.py": "import dep\n"}
    report = check(files | {"pyproject.toml": manifest(fast=["dep==2.0"])})
    assert [str(finding.span) for finding in report.findings if finding.code == "extra-unguarded"] == found


def test_an_extra_that_a_plain_dependency_brings_in(check, index):
    index.add_wheel("framework", "1.0", {"framework.py": ""}, requires=["dep>=1"])
    files = {"pyproject.toml": manifest(["framework==1.0"], fast=["dep==2.0"]), "app/__init__.py": "import dep\n"}
    assert check(files).findings == ()


NO_VERDICT = {
    "no pin": ({"requirements.txt": ""}, {}),
    "9.0": ({"requirements.txt": "dep==9.0"}, {}),
    ">9": ({"requirements.txt": "dep>9"}, {}),
    "requirements.txt:2": ({"requirements.txt": "dep==2.0\n== 1"}, {}),
    "hash": ({"requirements.txt": f"dep==2.0 --hash=sha256:{'0' * 64}"}, {}),
    "offline": ({}, {"offline": True}),
    "no pin of deb": ({}, {"only": "deb"}),
    "named fast": ({}, {"extra": "fast"}),
    "app.py:2 has a syntax error": ({"app.py": "import dep\ndef broken(:\n"}, {}),
    "coding line": ({"app.py": "# coding: unheard-of\nimport dep\n"}, {}),
    "not a notebook": ({"a.ipynb": "import dep"}, {}),
    "nesting limit": ({"app.py": f"import dep\nx = {'[' * 5000}{']' * 5000}\n"}, {}),
}


@pytest.mark.parametrize("cause", NO_VERDICT)
def test_no_verdict_names_its_cause_in_every_run(cause, check):
    files, options = NO_VERDICT[cause]
    for _ in range(2):
        with pytest.raises(pincheck.NoVerdictError, match=cause):
            check({"requirements.txt": "dep==2.0", "app.py": BOTH} | files, **options)


def test_a_broken_file_that_cannot_use_a_pin_is_passed(check):
    assert check({"requirements.txt": "dep==2.0", "app.py": BOTH, "broken.py": "import os\ndef broken(:\n"}).passed


def test_an_unreachable_pin_matters_only_if_it_might_provide_an_import(check):
    assert places(check({"requirements.txt": "dep==3.0\nabsent==1.0", "app.py": BOTH})) == ["app.py:2"]
    with pytest.raises(pincheck.IncompleteError, match="absent") as raised:
        check({"more.py": "import unowned\n"})
    assert places(raised.value.report) == ["app.py:2"]


def test_a_call_that_goes_out_of_sight_gives_no_verdict(check, index):
    index.add_wheel("dep", "4.0", {"dep/__init__.py": "from ._core import put\n", "dep/_core.so": b"\x7fELF"})
    with pytest.raises(pincheck.NoVerdictError, match=r"dep\.put was checked at 3\.0"):
        check({"requirements.txt": "dep==3.0", "app.py": "import dep\ndep.put(1)\n"}, pins="dep==4.0")


@pytest.mark.filterwarnings("ignore:.*multi-threaded")  # The threads are those of the index.
def test_workers_give_what_one_process_gives(check, monkeypatch, tmp_path_factory):
    alone = check({"requirements.txt": "dep>=1"} | {f"m{number}.py": BOTH for number in range(6)})
    monkeypatch.setenv("PINCHECK_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr(workers, "_BYTES_PER_WORKER", 1)
    assert check({}) == alone and len(places(alone)) == 12


def test_a_pin_that_fails_in_another_process_is_asked_for_once(check, index, monkeypatch):
    monkeypatch.setattr(workers, "_BYTES_PER_WORKER", 1)
    with pytest.raises(pincheck.IncompleteError, match=r"dep 9\.0"):
        check({"requirements.txt": "dep==9.0", "a.py": BOTH, "b.py": BOTH})
    assert len(index.requests) == 1


def test_a_wheel_gives_what_its_folder_gives(check, index):
    files = read_case(CASES / "caller/chains.txt")
    index.add_wheel("dep", "4.0", {"dep/__init__.py": files["both/dep/__init__.py"]})
    assert differences(files, check({"requirements.txt": "dep==4.0", "app.py": files["app.py"]})) == []


def test_api_gives_constructors_and_keeps_stars(index, tmp_path, monkeypatch, capsys):
    source = "class Client:\n    def __init__(self, url, *more, **options): ...\n    def get(self, key): ...\n"
    index.add_wheel("dep", "1.0", {"dep/__init__.py": "from ._client import Client\n", "dep/_client.py": source})
    monkeypatch.chdir(tmp_path)
    assert main(["api", "dep==1.0", "--format", "json"]) == 0
    symbols = json.loads(capsys.readouterr().out)["symbols"]
    listed = {name: [p["name"] for s in symbols[name]["signatures"] for p in s["parameters"]] for name in symbols}
    assert listed["dep.Client"] == ["url", "*more", "**options"] and listed["dep.Client.get"] == ["key"]


@pytest.mark.parametrize(("package", "cause"), [("deb", "Did you mean"), ("dep", "no revision")])
def test_accept_refuses_and_writes_nothing(package, cause, tmp_path, capsys):
    write(tmp_path, {"requirements.txt": "dep"})
    assert main(["accept", package, str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1
