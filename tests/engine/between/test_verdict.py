"""When packages are checked against each other, what the finding says, and what the cache spares."""

import json
import subprocess
import sys

import pytest

import pincheck
from pincheck.cli import main
from tests.engine.between.conftest import BASE
from tests.support.repositories import write

BROKEN = "from base import old\n"
BOTH = "top==1.0\nbase==2.0\n"


def broken(report):
    return [finding for finding in report.findings if finding.code == "dependency-broken"]


def ways(report):
    return [text for title, text in broken(report)[0].notes if title in ("fix", "or")]


def publish(index, package, text, *versions, **more):
    for version in versions:
        index.add_wheel(package, version, {f"{package}/__init__.py": text}, **more)


def test_pins_that_did_not_move_are_checked_only_with_deep(check):
    assert check(BROKEN, "import top", BOTH, deep=False).passed
    (finding,) = broken(check(None, "import top", BOTH, deep=True))
    assert finding.message == "top 1.0 does not work with base 2.0: base has no name `old`"
    assert (str(finding.span), finding.symbol) == ("requirements.txt:2", "base.old")


def test_a_move_of_a_third_package_leaves_a_pair_alone(check, index):
    publish(index, "other", "", "1.0", "2.0")
    report = check(BROKEN, "import top", BOTH + "other==1.0", pins=["other==2.0"])
    assert report.passed and not report.unreached


def test_a_move_of_the_caller_takes_the_finding(check, index):
    publish(index, "top", "", "0.8", "0.9")
    report = check("import base\nbase.Client.label(x, 1)", "import top", "top==0.8\nbase==1.0", pins=["top==1.0"])
    assert [(str(f.span), f.package) for f in broken(report)] == [("requirements.txt:1", "top")]
    assert ways(report) == [
        "pin top==0.9, its newest release that fits",
        "pin base==2.0, its oldest later release that fits",
    ]


def test_both_ways_out_are_the_nearest_releases_that_fit(check, index):
    publish(index, "base", BASE["1.0"], "1.1", "1.2", "1.3rc1")
    publish(index, "base", BASE["1.0"], "1.4", yanked=True)
    publish(index, "base", BASE["2.0"], "1.9", "2.1")
    publish(index, "top", BROKEN, "1.1")
    publish(index, "top", "", "1.2", requires=["base<2"])
    publish(index, "top", "from base import other", "1.3")
    publish(index, "top", "import base\ndef unused(): base.other()", "1.4", "1.5", "1.6")
    assert ways(check(BROKEN, "import top")) == [
        "pin base==1.2, its newest release that fits",
        "pin top==1.4, its oldest later release that fits",
    ]


def test_a_later_release_may_take_the_break_back(check, index):
    publish(index, "base", BASE["1.0"], "2.1")
    assert ways(check(BROKEN, "import top")) == [
        "pin base==2.1, its newest release that fits",
        "no later release of top was found to fit",
    ]


def test_no_other_release_is_read_without_a_finding(check, index):
    publish(index, "base", BASE["1.0"], "1.5")
    assert len(check("import base\ndef f(): base.old()", "import top").unreached) == 1
    assert not any("base-1.5" in path for path, _ in index.requests)


def test_a_release_that_cannot_be_read_leaves_the_error(check, index):
    index.add("top", "top-1.1-py3-none-any.whl", b"not a wheel")
    report = check(BROKEN, "import top")
    assert report.status == 1 and ways(report)[1] == "move top: its other releases could not be searched"


@pytest.mark.parametrize(
    "text",
    [
        "class Lazy(ModuleType):\n    def put(self, n): sys.modules[n] = self\nLazy(['old']).put(n)",
        "from .magic import export\nexport('old')",
    ],
)
def test_a_name_that_may_be_made_from_a_string_is_no_break(text, check, index):
    publish(index, "base", text, "3.0")
    report = check(BROKEN, "import top", "top==1.0\nbase==3.0", deep=True)
    assert report.passed and not report.unreached


def test_a_top_level_module_that_is_gone(check, index):
    index.add_wheel("tools", "1.0", {"tools.py": "", "resources.py": ""})
    index.add_wheel("tools", "2.0", {"tools.py": ""})
    report = check("import resources", "import top", "top==1.0\ntools==1.0", pins=["tools==2.0"])
    assert broken(report)[0].message.endswith("tools has no module `resources`")


@pytest.mark.parametrize(("requires", "count"), [([], 1), (["base<2"], 0)])
def test_a_range_is_not_taken_past_what_the_caller_allows(requires, count, check, index):
    publish(index, "top", BROKEN, "1.0", requires=requires)
    assert len(broken(check(None, "import top", "top==1.0\nbase>=1", deep=True))) == count


@pytest.mark.parametrize(("extra", "count"), [("new", 1), ("old", 0)])
def test_only_pins_that_are_installed_together_are_paired(extra, count, index, tmp_path):
    publish(index, "top", BROKEN, "1.0")
    for version, text in BASE.items():
        publish(index, "base", text, version)
    extras = {"old": ["base==1.0"], "new": ["base==2.0"]}
    extras[extra].append("top==1.0")
    table = "".join(f"{name} = {json.dumps(pins)}\n" for name, pins in extras.items())
    manifest = f'[project]\nname = "app"\nversion = "1"\n[project.optional-dependencies]\n{table}'
    write(tmp_path, {"pyproject.toml": manifest, "app.py": "import top"})
    assert len(broken(pincheck.check(tmp_path, deep=True))) == count


@pytest.mark.parametrize(("requires", "status"), [([], 0), (["lost"], 2)])
def test_a_pin_that_cannot_be_read_matters_if_the_project_needs_it(requires, status, check, index, tmp_path, capsys):
    publish(index, "top", "", "1.0", requires=requires)
    write(tmp_path, {"requirements.txt": "top==1.0\nbase==1.0\nlost==1.0", "app.py": "import top"})
    assert main(["check", str(tmp_path), "--pin", "base==2.0"]) == status
    assert "lost" in "".join(capsys.readouterr())
    assert main(["check", str(tmp_path), "--deep"]) == 2


def test_a_plain_break_is_found_though_the_earlier_pin_has_vanished(check):
    report = check(BROKEN, "import top", "top==1.0\nbase==0.5")
    assert len(broken(report)) == 1 and "base 0.5 cannot be read, so fewer breaks can be shown." in report.notes


def test_a_comment_on_the_pin_accepts_the_break(check):
    report = check(
        BROKEN, "import top", "top==1.0\nbase==1.0  # pincheck: ignore[dependency-broken] patched in the image"
    )
    assert (report.passed, report.silenced) == (True, 1)


def test_an_edit_of_the_project_changes_what_is_reached(check):
    assert check("import base\ndef f(): base.old()", "import top").passed
    assert not check(None, "import top\ntop.f()").passed
    assert check(None, "import top\n").passed


def test_bisect_and_bump_stop_at_the_break(check, index, project, capsys):
    publish(index, "top", BROKEN, "1.0")
    publish(index, "base", BASE["1.0"], "1.5")
    project.commit({"requirements.txt": "top==1.0\nbase==1.0\n", "app.py": "import top\n"})
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.root)
        main(["bisect", "base", "--format", "json"])
        found = json.loads(capsys.readouterr().out)
        assert (found["last_good"], found["first_bad"]) == ("1.5", "2.0")
        assert main(["bump", "base", "--to", "2.0"]) == 1
        assert "does not work with base 2.0" in "".join(capsys.readouterr())


def test_a_run_loads_only_what_it_needs(check, tmp_path):
    def loaded(*words):
        code = "import sys; from pincheck.cli import main; main(sys.argv[1:]); print(*sys.modules)"
        command = [sys.executable, "-c", code, "check", tmp_path, *words]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()

    assert broken(check(BROKEN, "import top", BOTH, deep=True))
    assert "pincheck.engine.between" not in loaded()
    warm = loaded("--deep")
    assert "pincheck.engine.between" in warm and "pincheck.flow.session" not in warm
