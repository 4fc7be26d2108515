"""A file whose functions are passed over must give the same definitions as one that is parsed whole."""

import random
from pathlib import Path

import pytest
from msgspec import msgpack

import pincheck
from pincheck.python.file import PythonFile
from pincheck.python.folding import folded
from pincheck.python.nodes import ClassDef, FunctionDef
from pincheck.python.walk import expressions_of, statements_in

# Each is a body. A line that starts with `<` is not indented with the rest.
BODIES = [
    "return a",
    'text = """\n<def hidden(a):\n<    pass\n<"""',
    'mark = \'"""\'',
    '# It\'s a comment with a quote, and """',
    "x = [\n<1,\n]",
    "x = f(\n    1,\n<)",
    "x = a + \\\n<b",
    "x = 1\n<# a comment at the margin\n<\ny = 2",
    "x = 'one \\\n<two'",
    'x = f"{a["key"]}"',
    "def inner(b):\n    return b",
    "class Inner:\n    def method(self): ...",
    "x = 'größe'",
]
HEADS = ["def f{n}(a, b=')'):", "async def f{n}(\n    a,\n) -> 'X':", "@mark\ndef f{n}(a):  # (", "def f{n}[T](a: T):"]


def indented(text, by):
    return "\n".join(line[1:] if line[:1] == "<" else " " * by + line for line in text.split("\n"))


def definitions(file, block):
    for node in statements_in(block):
        if isinstance(node, FunctionDef):
            yield node.name, node.start, msgpack.encode(file.header(node)), list(definitions(file, file.body(node)))
        elif isinstance(node, ClassDef):
            yield node.name, node.start, list(definitions(file, node.body))
        else:
            yield node.start, msgpack.encode(expressions_of(node))


def both_ways(data):
    files = [PythonFile("a.py", data, is_skimmed=is_skimmed) for is_skimmed in (False, True)]
    return [list(definitions(file, file.outline.statements)) for file in files]


@pytest.mark.parametrize("seed", range(40))
def test_random_functions(seed):
    chance, lines = random.Random(seed), ['"""\ndef in_a_docstring(a, b, c):\n    pass\n"""']
    for number in range(5):
        depth = chance.choice([0, 4])
        body = "\n".join([*chance.sample(BODIES, 2), "pass"])
        lines += [f"class C{number}:"] * bool(depth)
        lines += [indented(chance.choice(HEADS).format(n=number), depth), indented(body, depth + 4), f"V{number} = 1"]
    whole, skimmed = both_ways("\n".join(lines).encode())
    assert len(whole) == 10 and skimmed == whole


def test_real_code():
    for path in sorted(Path(pincheck.__file__).parent.glob("flow/*.py")):
        whole, skimmed = both_ways(path.read_bytes())
        assert skimmed == whole, path


def test_a_body_is_passed_over_and_offsets_stay():
    data = b"\ndef f(a, b):\n    return a + b\nLIMIT = 1\n"
    assert b"return" not in folded(data) and folded(data).index(b"LIMIT") == data.index(b"LIMIT")
