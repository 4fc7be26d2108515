import random
import re

from msgspec.structs import replace

from pincheck.model.report import Report
from pincheck.reports import render
from pincheck.reports.view import View
from tests.support.findings import finding, label, moved_pin


def text(*findings, **view):
    return render("text", Report(findings), View(**view))


def labelled(found, *labels):
    return replace(found, labels=tuple(label(found, *one) for one in labels))


def marked(output):
    """The source text above each run of carets."""
    lines = output.splitlines()
    return [lines[n - 1][m.start() : m.end()] for n, line in enumerate(lines) for m in re.finditer(r"\^+", line)]


def test_a_finding_is_drawn_with_its_labels_and_notes():
    found = labelled(finding(notes=(("was", "put(src, dst)"),)), ("mine", "now `dst`"), ("theirs", "now `src`"))
    assert text(found).splitlines() == [
        "error[argument-moved]: put() now takes dst before src",
        "  --> app/link.py:12:5",
        "   |",
        "12 |     dep.put(channel, mine, theirs, size)",
        "   |                      ^^^^  ^^^^^^ now `src`",
        "   |                      now `dst`",
        "   = was     put(src, dst)",
        "",
        "failed: 1 error; 0 uses of 0 packages checked",
    ]


def test_calls_with_one_cause_read_as_one_item():
    findings = [finding(line=line) for line in range(1, 201)]
    assert text(*findings).count("error[") == 1
    assert "app/link.py:13 and 187 more" in text(*findings) and "200 errors" in text(*findings)
    assert text(*findings, verbose=True).count("app/link.py:") == 200


def test_errors_come_first():
    assert text(finding(severity="warning"), finding(line=20)).startswith("error[")


def test_verbose_lists_unchecked_uses_and_how_far_history_was_read():
    quiet, verbose = (render("text", moved_pin(), View(verbose)) for verbose in (False, True))
    assert quiet.endswith("passed: 9 uses of 1 package checked, 1 unchecked\n") and "opaque" not in quiet
    assert "app/odd.py:3:5  dep.get: its decorator is opaque" in verbose and "back to 032dfe9" in verbose


def test_colour_adds_nothing_else():
    coloured = text(finding(), colour=True)
    assert coloured != text(finding()) == re.sub("\x1b\\[[0-9;]*m", "", coloured)


def test_control_characters_are_written_out():
    odd = "a\n::error::\x1b[2J\u202e\udcff"
    output = text(finding(odd, source="put('\x1b')", message=odd, notes=((odd, odd),)))
    assert all(line.isprintable() and not line.startswith("::") for line in output.split("\n"))


def test_carets_allow_for_tabs_and_wide_letters():
    assert marked(text(labelled(finding(source="\tput(a,\tmine)"), ("mine",)))) == ["mine"]
    plain, wide = (
        text(labelled(finding(source=f"put('{word}', mine)"), ("mine",))) for word in ("abcd", "\u65e5\u672c")
    )
    assert plain.splitlines()[4] == wide.splitlines()[4]


def test_a_long_call_shows_its_first_and_its_labelled_lines():
    found = finding(source="put(\n" + "".join(f"    a{n},\n" for n in range(30)) + ")")
    output = text(labelled(found, ("a20", "here", 21)))
    assert marked(output) == ["a20"] and re.findall(r"(?m)^(\d+ \||\.\.\.)", output) == ["12 |", "...", "33 |"]


def test_any_line_fits_the_terminal_with_its_marks_in_place():
    dice = random.Random(0)
    for _ in range(300):
        indent, before, after = (dice.randrange(size) for size in (90, 120, 120))
        found = finding(source=f"{' ' * indent}{'x' * before}mine, theirs{'y' * after}", message="word " * 40)
        output = text(labelled(found, ("mine", "now `dst`"), ("theirs", "now `src`")), width=80)
        assert max(map(len, output.splitlines())) <= 80, output
        assert marked(output) == ["mine", "theirs"], output
