import json
import re
from pathlib import Path

import pytest

import pincheck
from pincheck.cli import main
from pincheck.model.shipped import shipped_rules
from pincheck.rules.reading import read_rules
from tests.support.rules import expect, manifest, rule_file

XIO = "rocm-xio @ git+https://example.org/rocm-xio.git@"
CALLER = "from xio import sdma_ep\ndef send(src, dst):\n    sdma_ep.put(0, 1, 0, src, dst, 8)"


def run_examples(project, capsys):
    status = main(["rules", "test", str(project.root), "--offline", "--format", "json"])
    return status, json.loads(capsys.readouterr().out)["rules"]


def test_the_examples_of_shipped_rules_and_of_the_manual_hold(project, capsys):
    page = (Path(__file__).parents[2] / "docs/rules.md").read_text("utf-8")
    settings, *blocks = re.findall(r"(?ms)^```toml\n(.*?)^```", page)
    project.write({"pyproject.toml": settings, "pincheck-rules.toml": "\n".join(blocks)})
    status, rules = run_examples(project, capsys)
    assert status == 0 and [rule for rule in rules if rule["faults"] != []] == []
    assert sum(rule["file"] == "pincheck-rules.toml" for rule in rules) == page.count("[[rule]]\n")
    assert all(f"`{rule['packages'][0]}`" in page for rule in rules if rule["file"].startswith("shipped:"))


@pytest.mark.parametrize(
    ("passing", "failing", "fault"),
    [
        ("dep.f(0)", "dep.f(0)", "the passing example breaks the rule at its line 2"),
        ("dep.f(1)", "dep.f(1)", "the failing example does not break the rule"),
        ("", "dep.f(0)", "the passing example makes no call into dep"),
        ("dep.f(1, 2)", "dep.f(0)", "the passing example does not fit the API: f() takes at most 1 by position"),
        ("dep.f(1", "dep.f(0)", "the passing example has a syntax error"),
    ],
)
def test_an_example_that_does_not_behave_fails_at_the_projects_pin(project, index, capsys, passing, failing, fault):
    index.add_wheel("dep", "1", {"dep.py": "def f(n): ...\n"})
    examples = f'passing = "import dep\\n{passing}", failing = "import dep\\n{failing}"'
    rules = rule_file('calls = "dep.f"\nrequire = "n > 0"').replace('passing = "", failing = ""', examples)
    project.write(manifest("dep==1") | {"rules.toml": rules})
    assert main(["rules", "test", str(project.root)]) == 1
    assert f"rules.toml: r0: {fault} failed:" in " ".join(capsys.readouterr().out.split())


def test_a_mistake_in_a_rule_file_stops_the_gate(project, capsys):
    project.write(manifest("dep==1") | {"rules.toml": rule_file('call = "dep.f"')})
    assert main([str(project.root)]) == 2 and "Did you mean `calls`?" in capsys.readouterr().err


@pytest.mark.parametrize(("commit", "mark"), [("032dfe9f", ""), ("5c3bc93" + "0" * 33, "  # <- arguments-crossed")])
def test_known_commits_need_no_source(project, commit, mark):
    project.write(manifest(XIO + commit, ()))
    expect(project, CALLER + mark, offline=True)
    assert any("rules give its API" in note for note in pincheck.check(project.root, offline=True).notes)


def test_a_known_commit_that_the_upstream_lacks_is_no_pass(project, upstream):
    upstream.commit()
    project.write(manifest(f"rocm-xio @ git+{upstream.url}@032dfe9", ()) | {"app.py": CALLER})
    with pytest.raises(pincheck.NoVerdictError, match="has no commit 032dfe9"):
        pincheck.check(project.root)
    project.write(manifest(f"rocm-xio @ git+{upstream.url}-unreachable@032dfe9", ()))
    assert pincheck.check(project.root).pins[0].origin == "rules"


@pytest.mark.parametrize("revision", ["5c3bc94", "5c3b", "main", "5c3bc93#subdirectory=other"])
def test_no_other_revision_is_taken_for_a_known_one(project, revision):
    project.write(manifest(XIO + revision, ()) | {"app.py": CALLER})
    with pytest.raises(pincheck.NoVerdictError, match="not in the cache"):
        pincheck.check(project.root, offline=True)


@pytest.mark.parametrize("path", sorted(shipped_rules().glob("*.toml")), ids=lambda path: path.name)
def test_a_shipped_file_is_valid_since_runs_trust_it(path):
    assert read_rules(path.name, path.read_bytes()).package
