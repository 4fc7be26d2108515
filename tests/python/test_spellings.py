"""A program gives the same verdicts however it is laid out, encoded or stored."""

import ast
import io
import json
import random
import tokenize

import pytest

from tests.support.cases import CASES, PATHS, case_name, differences, read_case, run_case

DEP = {"both/dep/__init__.py": "def put(a): ...\n"}
OPENERS, CLOSERS = ("(", "[", "{"), (")", "]", "}")
SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("name", ["caller/scopes", "findings/argument_ignored"])
def test_files_as_people_save_them(name, save, tmp_path):
    files = read_case(CASES / f"{name}.txt")
    assert differences(files, run_case(tmp_path, {path: save(text) for path, text in files.items()})) == []


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_columns_count_characters(encoding, tmp_path):
    text = f"# coding: {encoding}\nimport dep\ncafé = 'é'; dep.put()\n"
    (finding,) = run_case(tmp_path, DEP | {"app.py": text.encode(encoding)}).findings
    assert (finding.span.line, finding.span.column, finding.excerpt) == (3, 13, ("café = 'é'; dep.put()",))


def reformatted(text, chance):
    """The same tokens, with another indent, and with the spaces, breaks and comments that people put between them."""
    written, depth, level, last = "", 0, 0, None
    indent = chance.choice(("\t", "  ", "        "))
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        word = token.string
        level += (token.type == tokenize.INDENT) - (token.type == tokenize.DEDENT)
        if token.type == tokenize.NEWLINE:
            written, last = written + chance.choice(("\n", "\n\n", "  # a remark\n")), None
        elif word.strip() and token.type != tokenize.COMMENT:
            if last is None:
                gaps = [indent * level]
            elif depth and (last.string in (*OPENERS, ",")) != (word in CLOSERS):
                gaps = ["", " ", *(f"{remark}\n{indent * (level + 1)}" for remark in ("", "  # a remark"))]
            else:
                gaps = ["", " "] if "=" in (last.string, word) else [" " * (last.end != token.start)]
            written, last = written + chance.choice(gaps) + word, token
            depth += (word in OPENERS) - (word in CLOSERS)
    return written


def summary(report):
    findings = [(f.span.path, f.severity, f.code, f.symbol) for f in report.findings]
    return findings, sorted(use.symbol for use in report.unchecked), report.checked


def respelled(path, text, chance):
    """Syntax that this Python cannot read stays as it is, and so do f-strings, whose tokens differ by version."""
    try:
        tree = ast.parse(text)
    except SyntaxError:
        return text
    if not path.endswith((".py", ".pyi")) or any(isinstance(node, ast.JoinedStr) for node in ast.walk(tree)):
        return text
    changed = reformatted(chance.choice((text, ast.unparse(tree))), chance)
    assert ast.dump(ast.parse(changed)) == ast.dump(tree)
    return changed


@pytest.mark.parametrize("path", PATHS, ids=case_name)
def test_reformatting_changes_no_verdict(path, tmp_path):
    files, chance = read_case(path), random.Random(path.name)
    changed = {name: respelled(name, text, chance) for name, text in files.items()}
    assert summary(run_case(tmp_path / "changed", changed)) == summary(run_case(tmp_path / "plain", files))


def notebook(*cells, language="python", **layout):
    listed = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in cells]
    return json.dumps({"cells": listed, "metadata": {"kernelspec": {"language": language}}}, **layout)


CELLS = [
    ("code", "%matplotlib inline\n!pip install dep\nimport dep\nfiles = !ls\ndep.put?"),
    ("markdown", "dep.put()"),
    ("code", "%%bash\ndep.put() {"),
    ("code", "%%time\nfor name in 'ab':\n    !echo $name\n    dep.put(name, 'extra')"),
]


@pytest.mark.parametrize("layout", [{"indent": 1}, {}], ids=["indented", "one line"])
def test_a_notebook_is_checked_past_its_magics(layout, tmp_path):
    text = notebook(*CELLS, **layout)
    (finding,) = run_case(tmp_path, DEP | {"a.ipynb": text}).findings
    assert finding.code == "call-rejected" and "'extra'" in text.splitlines()[finding.span.line - 1]


def test_a_notebook_in_another_language_is_passed_over(tmp_path):
    assert run_case(tmp_path, DEP | {"a.ipynb": notebook(*CELLS, language="julia")}).checked == 0
