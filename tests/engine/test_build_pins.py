"""Pins in build files: which are opened, and what is said of those that cannot be read."""

import json

import pytest

import pincheck
from pincheck.cli import main

GONE = "a" * 40


@pytest.fixture
def clone(make_repo):
    """Makes a repository that provides one module, and gives the lines of a script that pin it."""

    def make(name, module):
        repo = make_repo(name)
        commit = repo.commit({f"{module}/__init__.py": "def put(a): ...\n"})
        return f"pip install git+{repo.url}@{commit}\n"

    return make


def listed(project, capsys, status=0):
    assert main(["pins", str(project.root), "--format", "json"]) == status
    out, err = capsys.readouterr()
    return json.loads(out), err


def test_nothing_more_is_opened_once_every_import_has_an_owner(project, clone, tmp_path, capsys):
    script = f"pip install git+{tmp_path.as_uri()}/compiler@{GONE}\n" + clone("py-engine", "engine")
    project.commit({"setup.sh": script, "app.py": "import engine\nengine.put()\n"})
    report = pincheck.check(project.root)
    assert [f.code for f in report.findings if f.symbol] == ["call-rejected"] and not report.notes
    rows = listed(project, capsys)[0]["pins"]
    assert {row["package"]: row["passed_over"] for row in rows} == {"py-engine": "", "compiler": "no import needs it"}


def test_a_pin_of_another_name_is_found(project, clone):
    project.commit({"setup.sh": clone("ao", "quantise"), "app.py": "import quantise\nquantise.put()\n"})
    assert not pincheck.check(project.root).passed


def test_an_unreachable_pin_that_is_named_like_an_import_gives_no_verdict(project, tmp_path):
    project.commit({"setup.sh": f"pip install git+{tmp_path.as_uri()}/py-engine@{GONE}\n", "app.py": "import engine\n"})
    with pytest.raises(pincheck.NoVerdictError, match="py-engine"):
        pincheck.check(project.root)


def test_any_other_unreachable_pin_is_named_with_its_cause(project, clone, tmp_path, capsys):
    script = f"pip install git+{tmp_path.as_uri()}/ao@{GONE}\n" + clone("engine", "engine")
    project.commit({"setup.sh": script, "app.py": "import engine, quantise\n"})
    lead, doubt = pincheck.check(project.root).notes
    assert "quantise" in lead and "setup.sh:1" in doubt
    assert listed(project, capsys)[0]["pins"][1]["passed_over"].startswith("it cannot be read: ")


@pytest.mark.parametrize(("imports", "status", "notes"), [("", 0, 0), (", other", 0, 2), (", kernel_lib", 2, 0)])
def test_a_pin_with_no_revision_counts_while_an_import_has_no_owner(imports, status, notes, project, clone, capsys):
    dockerfile = "FROM scratch\nARG COMMIT\nRUN pip install git+https://example.org/other/kernel-lib.git@$COMMIT\n"
    files = {"setup.sh": clone("engine", "engine"), "Dockerfile": dockerfile, "app.py": f"import engine{imports}\n"}
    project.commit(files)
    assert main([str(project.root), "--format", "json"]) == status
    assert len(json.loads(capsys.readouterr().out)["notes"]) == notes
    found, _ = listed(project, capsys, status)
    (said,) = found["notes"] + found["problems"]
    assert said.startswith("Dockerfile:3: ")


def test_one_bad_line_hides_no_other_pin(project, capsys):
    files = {"a/requirements.txt": "dep==1.0\n", "a/app.py": "", "b/requirements.txt": "dep===?? 1\n", "b/app.py": ""}
    project.commit(files | {f"{name}/pyproject.toml": f"[project]\nname = '{name}'\n" for name in "ab"})
    found, err = listed(project, capsys, 2)
    assert [row["path"] for row in found["pins"]] == ["a/requirements.txt"] and "b/requirements.txt:1" in err
