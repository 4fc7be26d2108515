import json

import pytest

from pincheck.fixes.text import Text
from pincheck.model.span import Edit, Span
from pincheck.python.file import PythonFile


def edited(path, data, old, new):
    file = PythonFile(path, data)
    at = file.data.index(old.encode())
    text = Text(path, data)
    return text.edited() if text.add([Edit(file.span(at, at + len(old.encode())), new)]) else None


@pytest.mark.parametrize(
    ("head", "encoding", "newline"),
    [
        ("", "utf-8", "\n"),
        ("", "utf-8", "\r"),
        ("\ufeff", "utf-8", "\r\n"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
        ("# coding: latin-1\n", "latin-1", "\r\n"),
    ],
)
def test_only_the_edited_bytes_change(head, encoding, newline):
    def saved(call):
        return f"{head}é = '\f'; {call}\n# é".replace("\n", newline).encode(encoding)

    assert edited("a.py", saved("f(é,\n b)"), "é,\n b", "b,\n é") == saved("f(b,\n é)")


def test_mixed_line_ends_and_stray_bytes_stay():
    text = Text("README", b"\xe9\r\nold\nx\r")
    assert text.at(span := Span("README", 2, 1, 2, 4)) == "old" and text.add([Edit(span, "new")])
    assert text.edited() == b"\xe9\r\nnew\nx\r"


def test_text_that_the_encoding_lacks_is_refused():
    assert edited("a.py", b"# coding: ascii\nf(a)\n", "a)", "é)") is None


def test_edits_that_meet_wait_for_another_round():
    text = Text("a.py", b"f(g(a), b)")
    assert text.add([Edit(Span("a.py", 1, 3, 1, 7), "x")])
    assert not text.add([Edit(Span("a.py", 1, 9, 1, 10), "y"), Edit(Span("a.py", 1, 5, 1, 6), "z")])
    assert text.edited() == b"f(x, b)"


@pytest.mark.parametrize("is_ascii", [True, False])
def test_a_notebook_is_edited_inside_its_strings(is_ascii):
    def saved(call, indent=1):
        cell = {"cell_type": "code", "source": ["x = 1\n", f'print("é😀\\n", {call})\n']}
        return json.dumps({"cells": [cell]}, indent=indent, ensure_ascii=is_ascii).encode()

    assert edited("a.ipynb", saved("f(a)"), "f(a)", 'f(a, m="x")') == saved('f(a, m="x")')
    assert edited("a.ipynb", saved("f(a)", None), "f(a)", "f(b)") is None
