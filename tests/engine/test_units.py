"""A run that reuses outcomes must give what a run with an empty cache gives, whatever was edited."""

import random

import pytest

import pincheck
from tests.support.cases import lay_out
from tests.support.repositories import write

DEP = """\
class Wide:
    def get(self, key): ...
class Narrow:
    def get(self): ...
def copy(dst, src): ...
def resize(width, height): ...
def put({parameters}): ...
def step():
    return {result}
"""
UPSTREAM = {
    "before/dep/__init__.py": DEP.format(parameters="name, score=0", result="1, 2") + "def old(): ...\n",
    "after/dep/__init__.py": DEP.format(parameters="score, name=0", result="1, 2, 3"),
    "after/dep/moved.py": "def old(): ...\n",
}
# In each row, statements that can stand in for each other. Later rows read what earlier ones bind.
SHARED = [
    ["import dep", "import dep\nimport dep.moved", "import os as dep"],
    ["Kind = dep.Wide", "Kind = dep.Narrow", "from dep import Wide as Kind", "from dep import *\nKind = Wide"],
    ["def make():\n    return Kind()", "def make() -> 'dep.Narrow': ...", "make = lambda: dep.Wide()"],
    ["client = make()", "client = None", "client: dep.Wide", "for client in [dep.Narrow()]: pass"],
    ["def start():\n    global client\n    client = dep.Narrow()", "def start():\n    client = dep.Narrow()"],
    ["OPTIONS = {'length': 1}", "OPTIONS = {'name': 1}", "OPTIONS = {}"],
    ["OPTIONS.pop('length')", "def tune():\n    OPTIONS.clear()", "OPTIONS['size'] = 1", "del OPTIONS"],
    ["HAS_OLD = hasattr(dep, 'old')", "HAS_OLD = True", "try:\n    dep.old\nexcept AttributeError:\n    HAS_OLD = 0"],
    ["class Base(dep.Wide):\n    pass", "class Base(dep.Narrow):\n    def extra(self): ...", "class Base: ..."],
    ["class Holder:\n    def open(self):\n        self.held = make()", "class Holder:\n    held = dep.Narrow()"],
    ["Holder.held = dep.Narrow()", "Base.get = print", "dep.absent = 1", "setattr(Base, 'extra', 1)", "dep.put = id"],
    ["def send(*args, **kwargs):\n    return dep.put(*args, **kwargs)", "def send(*args, **kwargs): ..."],
    ["def take(given):\n    given.get()", "def take(other=None, given=None):\n    given.get()"],
    ["__all__ = ['make']", "__all__ = ['client', 'send']", "def export():\n    __all__.append('client')"],
    ["globals().update(vars(dep))", "def __getattr__(name):\n    return dep.Wide()", "import sys; sys.modules"],
]
READERS = [
    ["from .shared import *", "from .shared import (\n    Base, Holder, OPTIONS,\n    client, make, send,\n)"],
    ["import dep", "import dep; from . import shared", "from __future__ import annotations\nimport dep"],
    ["from dep import old", "old = 1", "import dep.moved", "import dep.absent"],
    ["first, second = src, dst", "first, second = dst, src", "first = src\nsecond = dst"],
    ["dep.copy(first, second)", "def run():\n    dep.copy(first, second)", "dep.put(first, second)"],
    ["score, name = 1, 2", "first = score\nsecond = name", "first = name\nsecond = score"],
    ["dep.resize(height, width)"],
    ["dep.resize(width, height)", "print(width)"],
    ["make().get()", "def use():\n    make().get(1)", "def use():\n    client.get()", "shared.client.get()"],
    ["dep.put(1, **OPTIONS)", "def use():\n    dep.put(1, **OPTIONS)", "send(1, length=2)", "send(1, 2)"],
    ["if shared.HAS_OLD:\n    dep.old()", "dep.old()", "dep.absent", "def typed(a: dep.absent): ...", "old()"],
    ["class Child(Base):\n    def run(self):\n        self.get()\n        self.extra()", "Base().extra()"],
    ["class Keeper(Holder):\n    def run(self):\n        self.held.get()", "Holder().held.get(1)", "shared.any.get()"],
    ["def helper(given):\n    given.get()", "def helper(given):\n    return given", "helper = print"],
    ["helper(dep.Wide())", "def outer():\n    helper(make())", "helper(dep.Narrow())", "shared.take(dep.Wide())"],
    ["result = dep.step()", "result = 1, 2"],
    ["a, b = result", "a, b = dep.step()", "match dep.step():\n    case dep.absent:\n        dep.put()"],
    ["dep.put()  # pincheck: ignore[call-rejected] on purpose", "dep.put()", "dep.Wide().get(1).more()"],
]
ROWS = {"app/shared.py": SHARED, "app/main.py": READERS, "app/whole.py": SHARED + READERS[2:]}
SPACERS = ["", "\n", "# a comment", '"""A string."""', "pass"]


def edit(statements, rows, chance):
    at, other = chance.randrange(len(statements)), chance.randrange(len(statements))
    kind = chance.random()
    if kind < 0.6:
        statements[at] = chance.choice(rows[at])
    elif kind < 0.75:
        statements[at] = chance.choice(SPACERS)
    elif kind < 0.9:
        statements[at] = f"{chance.choice(SPACERS)}\n{statements[at]}"
    else:
        statements[at], statements[other] = statements[other], statements[at]


@pytest.fixture
def agree(tmp_path, cache_dir, monkeypatch):
    """Writes files, and gives the report once a warm and a cold run have agreed on it."""
    options = lay_out(tmp_path, UPSTREAM | {"app/__init__.py": ""})
    runs = []

    def run(files):
        write(options["path"], files)
        runs.append(files)
        reports = []
        for cache in (cache_dir, tmp_path / f"cache-{len(runs)}"):
            monkeypatch.setenv("PINCHECK_CACHE_DIR", str(cache))
            try:
                reports.append(pincheck.check(**options))
            except pincheck.IncompleteError as error:
                reports.append(error.report)
        warm, cold = reports
        assert set(warm.findings) ^ set(cold.findings) == set()
        assert warm == cold
        return warm

    return run


@pytest.mark.parametrize("seed", range(3))
def test_random_edits(seed, agree):
    chance = random.Random(seed)
    files = {path: [chance.choice(row) for row in rows] for path, rows in ROWS.items()}
    reports = set()
    for _ in range(12):
        reports.add(agree({path: "\n".join(statements) + "\n" for path, statements in files.items()}))
        for path in chance.sample(sorted(files), chance.choice((1, 1, 2))):
            edit(files[path], ROWS[path], chance)
    assert len(reports) > 1


EDITS = {
    "a value that names a role": (
        {"a.py": "import dep\nfirst = dst\nsecond = src\ndep.copy(first, second)\n"},
        {"a.py": "import dep\nfirst = src\nsecond = dst\ndep.copy(first, second)\n"},
    ),
    "a mark in another file": (
        {"a.py": "import dep\nfrom b import mark\n@mark\ndef test():\n    dep.put()\n", "b.py": "mark = id\n"},
        {"b.py": "import pytest\nmark = pytest.mark.skip\n"},
    ),
    "a skip of the whole module": (
        {"a.py": "import dep, pytest\ndef test():\n    dep.old()\n"},
        {
            "a.py": "import dep, pytest\nif not hasattr(dep, 'old'):\n    pytest.skip(allow_module_level=True)\n"
            "def test():\n    dep.old()\n"
        },
    ),
    "a stub of the project": (
        {"a.py": "from b import make\nmake().get()\n", "b.py": "import dep\nmake = eval(input())\n"}
        | {"b.pyi": "import dep\ndef make() -> dep.Narrow: ...\n"},
        {"b.pyi": "import dep\ndef make() -> dep.Wide: ...\n"},
    ),
    "the dependency's folder": (
        {"a.py": "import dep\ndep.copy(1, 2)\n"},
        {"../after/dep/__init__.py": "def copy(a): ...\n"},
    ),
    "the version of Python": (
        {"a.py": "import sys, dep\nif sys.version_info >= (3, 12):\n    dep.put()\n"},
        {".python-version": "3.12"},
    ),
    "a module that shadows the dependency": (
        {"tools/a.py": "import dep\ndep.put()\n"},
        {"tools/dep.py": "def put(): ...\n"},
    ),
    "a module that shadows it for all": ({"app/a.py": "import dep\ndep.put()\n"}, {"dep.py": "def put(): ...\n"}),
    "a module that shadows the standard library's": (
        {"app/a.py": "import dep, json\njson.put()\n"},
        {"json.py": "from dep import put\n"},
    ),
    "a new module": ({"app/a.py": "from .b import put\nput()\n"}, {"app/b.py": "from dep import put\n"}),
    "a new package": ({"app/a.py": "from .b.c import put\nput()\n"}, {"app/b/c.py": "from dep import put\n"}),
    "a package that takes a module's place": (
        {"app/a.py": "from .b import put\nput()\n", "app/b.py": "def put(): ...\n"},
        {"app/b/__init__.py": "from dep import put\n"},
    ),
    "a removed module": (
        {"app/a.py": "from . import b\nb.put()\n", "app/b.py": "from dep import put\n"},
        {"app/b.py": None},
    ),
    "a folder that becomes a package": (
        {"tools/a.py": "from b import put\nput()\n", "tools/in/b.py": "", "tools/b.py": "from dep import put\n"},
        {"tools/__init__.py": ""},
    ),
    "a function that empties a table": (
        {"a.py": "import dep\nMORE = {'size': 1}\ndef g(): dep.put(1, **MORE)\n"},
        {"a.py": "import dep\nMORE = {'size': 1}\ndef g(): dep.put(1, **MORE)\ndef f(): MORE.clear()\n"},
    ),
    "a removed excuse": ({"a.py": "import dep\ndep.absent\n", "b.py": "import dep\ndep.absent = 1\n"}, {"b.py": None}),
}


@pytest.mark.parametrize(("files", "change"), EDITS.values(), ids=EDITS)
def test_an_edit_elsewhere_changes_the_verdict(files, change, agree):
    assert agree(files).findings != agree(change).findings


def test_only_the_edited_statement_is_judged_again(tmp_path, monkeypatch):
    from pincheck.engine import judge

    text = "import dep\ndef one():\n    dep.copy(1, 2)\ndef two():\n    dep.copy(1, 2)\n"
    options = lay_out(tmp_path, UPSTREAM | {"a.py": text, "b.py": text})
    assert pincheck.check(**options).passed
    judged, real = [], judge.judge
    monkeypatch.setattr(judge, "judge", lambda *given: judged.append((given[1], given[2].name)) or real(*given))
    write(options["path"], {"a.py": text.replace("(1, 2)", "(\n1)", 1)})
    assert not pincheck.check(**options).passed
    assert judged == [("a.py", "one")]
    write(options["path"], {"a.py": text})
    assert pincheck.check(**options).passed
    judged.clear()
    write(options["path"], {"b.py": None, "c.py": "def three():\n    import other\nLIMIT = 1\n"})
    assert pincheck.check(**options).passed
    assert judged == [("c.py", "three")]
