import json

import pytest

from pincheck.engine.adoption.comments import apply, ignores_in
from tests.support.findings import finding

COMMENT = "# pincheck: ignore[argument-moved] on purpose"


def outcome(text, found=(), saw_all=True, path="app/link.py"):
    kept, unused = apply(found, ignores_in(path, text), saw_all=saw_all)
    return kept, [(one.span.line, one.message) for one in unused]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("row", range(4))
def test_a_comment_counts_above_the_call_and_on_each_of_its_lines(row, newline):
    lines = ["", "put(", "    '\u00e9\x0c',", ")"]
    lines[row] += f"  {COMMENT}"
    assert outcome(newline.join(lines), [finding(line=2, source="put(\n    1,\n)")]) == ([], [])


def test_it_silences_only_its_own_code_line_and_file():
    others = [finding(line=2), finding(line=1, code="other"), finding("app/other.py", 1)]
    assert outcome(f"put()  {COMMENT}\nput()\n", [finding(line=1), *others]) == (others, [])


@pytest.mark.parametrize("text", ['x = "{}"', 'x = """\n{}\n"""', 'x = f"{{a["b"]}} {}"', 'x = "{}"  # other'])
def test_text_in_a_string_is_no_comment(text):
    assert ignores_in("a.py", text.format(COMMENT)) == ()


@pytest.mark.parametrize(
    "comment",
    [
        "#pincheck:ignore[a-b,c] why",
        "# noqa: E501  # Pincheck: Ignore [A_B , c] - why",
        "# pincheck: ignore[a-b, c]: why  # type: ignore[arg-type]",
    ],
)
def test_comments_as_people_type_them(comment):
    (ignore,) = ignores_in("a.py", f"put('#')  {comment}")
    assert (ignore.codes, ignore.reason) == (("a-b", "c"), "why")


@pytest.mark.parametrize(
    ("comment", "lacks"),
    [("ignore[argument-moved]", "reason"), ("ignore[argument-moved]  # noqa", "reason"), ("ignore because", "code")],
)
def test_an_incomplete_comment_silences_nothing_and_says_why(comment, lacks):
    found = [finding(line=1)]
    said = f"this comment gives no {lacks}, so it silences nothing"
    assert outcome(f"put()  # pincheck: {comment}", found, saw_all=False) == (found, [(1, said)])


def test_each_unused_code_is_a_warning_if_the_run_saw_everything():
    text = "put()  # pincheck: ignore[argument-moved, stale-baseline] why"
    assert outcome(text, [finding(line=1)]) == ([], [(1, "there is no `stale-baseline` finding here to silence")])
    assert outcome(text, [finding(line=1)], saw_all=False) == ([], [])


def test_a_misspelt_code_gets_the_nearest():
    _, (warning,) = apply([], ignores_in("a.py", "put()  # pincheck: ignore[stale-basline] why"), saw_all=True)
    assert warning.notes == (("fix", "Did you mean `stale-baseline`?"),)


def test_other_files_take_comments_too():
    text = f"RUN pip install 'a {COMMENT}'\n{COMMENT}\nRUN pip install git+https://example.org/a#egg=a\n"
    assert [ignore.line for ignore in ignores_in("Dockerfile", text)] == [3]


def test_an_example_in_prose_is_not_unused():
    assert outcome(f"put()  {COMMENT}\n", path="README.md") == ([], [])


def test_a_notebook_comment_speaks_for_its_line_of_the_file():
    text = json.dumps({"cells": [{"cell_type": "code", "source": ["x = 1\n", f"put()  {COMMENT}"]}]}, indent=1)
    (ignore,) = ignores_in("a.ipynb", text)
    assert "put()" in text.splitlines()[ignore.line - 1] and ignore.reason == "on purpose"
