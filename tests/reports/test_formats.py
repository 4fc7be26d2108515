import json
from importlib.resources import files
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from msgspec.structs import replace

from pincheck.model.report import Report
from pincheck.reports import FORMATS, render
from pincheck.reports.view import View
from tests.support.findings import finding, label, moved_pin

ODD = "a\n::warning::<b>|\u00e9,%0A`\x1b.py"
TWINS = [finding(line=12), finding(line=13), finding(line=14)]


def shown(format, report):
    return render(format, report, View())


def sarif_run(report):
    (run,) = json.loads(shown("sarif", report))["runs"]
    return run


def names(format, report):
    if format == "gitlab":
        return [row["fingerprint"] for row in json.loads(shown(format, report))]
    if format == "sarif":
        return [result["partialFingerprints"]["call/v1"] for result in sarif_run(report)["results"]]
    return [case.get("name") for case in ElementTree.fromstring(shown(format, report)).iterfind(".//*[@file]")]


@pytest.mark.parametrize("format", FORMATS)
def test_no_verdict_never_reads_as_a_pass(format):
    output = shown(format, Report(problems=("dep is down",)))
    assert ("no verdict" if format == "text" else "dep is down") in output and "passed" not in output


@pytest.mark.parametrize("format", FORMATS)
def test_odd_text_cannot_break_out(format):
    odd = ODD + "\udcff"
    report = moved_pin(finding(odd, message=odd, symbol=odd, notes=(("was", odd),)), problems=(odd,), notes=(odd,))
    output = shown(format, report)
    assert "\x1b" not in output and output.encode()
    assert format == "junit" or not any(line.startswith("::warning") for line in output.splitlines())
    assert format != "junit" or len(list(ElementTree.fromstring(output).iter("failure"))) == 1


@pytest.mark.parametrize("format", ["sarif", "github", "gitlab", "junit", "markdown"])
def test_code_hosts_get_paths_from_the_top_of_the_repository(format):
    output = shown(format, moved_pin(finding(), folder="services/api/"))
    assert output.count("services/api/app/link.py") == output.count("app/link.py") > 0
    assert "services/api/pyproject.toml" in output


@pytest.mark.parametrize("format", ["sarif", "gitlab", "junit"])
def test_equal_calls_get_names_of_their_own_that_survive_moved_lines(format):
    before = names(format, moved_pin(*TWINS))
    assert len(set(before)) == 4
    assert names(format, moved_pin(*(finding(line=line) for line in (30, 40, 50)))) == before


def test_json_follows_its_schema_and_the_schema_names_every_key():
    schema = json.loads(files("pincheck.reports").joinpath("report.schema.json").read_text())
    found = finding(ODD, notes=(("was", "put(src)"),))
    report = json.loads(shown("json", moved_pin(replace(found, labels=(label(found, "mine", "here"),)))))
    jsonschema.Draft202012Validator.check_schema(schema)
    for part in (schema, *(schema["$defs"][name] for name in ("finding", "pin", "unchecked"))):
        part["unevaluatedProperties"] = False
    jsonschema.validate(report, schema)
    assert (report["findings"][0]["path"], report["coverage"]) == (ODD, {"checked": 9, "unchecked": 1})


def test_sarif_explains_each_rule_and_keeps_text_as_text():
    run = sarif_run(Report((finding(ODD, code="unused-ignore", message="f({0}, x[0](1))"),)))
    (rule,), (result,) = run["tool"]["driver"]["rules"], run["results"]
    assert rule["shortDescription"]["text"] == "An ignore comment silences nothing."
    assert result["message"]["text"] == r"f({{0}}, x\[0\](1))"
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert unquote(uri) == ODD and ":" not in uri


def test_sarif_claims_an_empty_result_only_after_looking():
    assert sarif_run(Report())["results"] == []
    assert "results" not in sarif_run(Report(problems=("dep is down",)))


def test_github_shows_every_cause_among_its_first_ten():
    report = moved_pin(*(finding(line=line) for line in range(1, 31)), finding("z.py", message="another cause"))
    errors = [line for line in shown("github", report).splitlines() if line.startswith("::error ")]
    assert len(errors) == 31 and "29 other places" in errors[0] and "another cause" in errors[1]


def test_github_escapes_properties_and_gives_columns_only_within_a_line():
    lines = shown("github", Report((finding("a,b:%.py"), finding(source="put(\n)")))).splitlines()
    assert lines[0].startswith("::error file=a%2Cb%3A%25.py,line=12,col=5,endColumn=40,title=")
    assert lines[1].startswith("::error file=app/link.py,line=12,endLine=13,title=")


@pytest.mark.parametrize(("fail_on", "failures"), [("error", 1), ("warning", 2)])
def test_junit_fails_what_the_gate_fails(fail_on, failures):
    root = ElementTree.fromstring(shown("junit", moved_pin(finding(), finding(severity="warning"), fail_on=fail_on)))
    assert len(list(root.iter("failure"))) == int(root.get("failures")) == failures
    assert len(list(root.iter("testcase"))) == int(root.get("tests")) == 4


def test_markdown_shows_the_move_what_it_touches_and_what_it_does_not():
    output = shown("markdown", moved_pin(*TWINS, finding("b.py", package="other")))
    move, _, others = output.partition("### Other findings")
    assert "### dep: `032dfe9` to `5c3bc93`" in move and "1 change touches this project, in 3 places" in move
    assert "41 other changes do not touch" in move and "`app/link.py:14`" in move and "`b.py:12`" in others


def test_markdown_makes_no_markup_link_or_mention_of_a_message():
    output = shown("markdown", Report((finding(message="`a_b` <b> __init__ **kw @team [x](y) ` www.example.org"),)))
    assert r"`a_b` \<b\> \_\_init\_\_ \*\*kw `@team` \[x\](y) \` `www.example.org`" in output


def test_markdown_fits_a_comment_and_counts_what_it_left_out():
    output = shown("markdown", Report(tuple(finding(message=f"cause {n}") for n in range(3000))))
    assert len(output) < 65_536 and f"{3000 - output.count('**error**'):,} findings" in output
