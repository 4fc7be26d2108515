"""Cases of any size: long chains, cycles, and graphs with more paths than can be walked.

Each ends in a call that is wrong, which a run must still find.
"""

from functools import partial


def _case(dependency, caller, more=None):
    return {
        "both/dep/__init__.py": f"def put(a): ...\n{dependency}\n",
        "app.py": f"import dep\n{caller}\ndep.put()  # error: call-rejected\n",
    } | (more or {})


def _linked(link, size, closed):
    """`link` is written for each number `n`, with the one before it as `m`."""
    return [link.format(n=n, m=(n - 1) % (size + 1)) for n in range(not closed, size + 1)]


def _in_dependency(first, link, use, size, closed=False):
    return _case("\n".join([first] * (not closed) + _linked(link, size, closed)), use.format(n=size))


def _in_caller(first, link, size, closed=False):
    return _case("", "\n".join([first] * (not closed) + _linked(link, size, closed)) + f"\nx{size}(1)")


def _in_function(link, size):
    lines = ["x0 = dep.put", *_linked(link, size, False), f"x{size}(1)"]
    return _case("", "def run(flag):\n    " + "\n".join(lines).replace("\n", "\n    "))


def _modules(link, size, closed=False):
    texts = ["def get(a): ..."] * (not closed) + _linked(link, size, closed)
    return _case("", f"from dep.m{size} import *\nget(1)", {f"both/dep/m{n}.py": text for n, text in enumerate(texts)})


def _tangle(head, link, size):
    """`link` is written for each number `n`, with two others from all over as `a` and `b`."""
    return _case("", "\n".join([head, *(link.format(n=n, a=n * 7 % size, b=(n * 3 + 1) % size) for n in range(size))]))


_STARS = "(*args, **kwargs)"
_CHAINS = {
    "aliases": partial(_in_dependency, "x0 = put", "x{n} = x{m}", "dep.x{n}(1)"),
    "bases": partial(_in_dependency, "class C0:\n    def get(self): ...", "class C{n}(C{m}): ...", "dep.C{n}().get()"),
    "forwarding": partial(_in_dependency, "f0 = put", f"def f{{n}}{_STARS}:\n    f{{m}}{_STARS}", "dep.f{n}(1)"),
    "results": partial(_in_dependency, "f0 = put", "def f{n}(a):\n    return f{m}(a)", "dep.f{n}(1).get()"),
    "decorators": partial(_in_dependency, "f0 = put", "@f{m}\ndef f{n}(f):\n    return f", "dep.f{n}(1)"),
    "imports": partial(_modules, "from .m{m} import get"),
    "star imports": partial(_modules, "from .m{m} import *"),
    "doubled star imports": partial(_modules, "from .m{m} import *\nfrom .m{m} import *"),
    "globals": partial(_in_caller, "x0 = dep.put", "x{n} = x{m}"),
    "forked forwarding": partial(
        _in_dependency, "f0 = put", f"def f{{n}}{_STARS}:\n    f{{m}}{_STARS}\n    f{{m}}{_STARS}", "dep.f{n}(1)"
    ),
    "forked results": partial(
        _in_dependency, "f0 = put", "def f{n}(a):\n    return f{m}(a) or f{m}([a])", "dep.f{n}(1).get()"
    ),
    "forked globals": partial(_in_caller, "x0 = dep.put", "x{n} = x{m} if input() else x{m}"),
    "diamonds": partial(
        _in_dependency,
        "class C0: ...",
        "class L{n}(C{m}): ...\nclass R{n}(C{m}): ...\nclass C{n}(L{n}, R{n}): ...",
        "dep.C{n}()",
    ),
}
SHAPES = {
    **_CHAINS,
    **{f"a cycle of {name}": partial(make, closed=True) for name, make in _CHAINS.items()},
    "a tangle of calls": partial(_tangle, "", "def f{n}(x):\n    return f{a}(x) or f{b}(x) or dep.put\nf{n}(1)(1)"),
    "a tangle of attributes": partial(
        _tangle,
        "class C:",
        "    def f{n}(self):\n        self.x{n} = self.x{a} or self.x{b} or dep.put\n        self.x{n}(1)",
    ),
    "locals": partial(_in_function, "x{n} = x{m}"),
    "branches": partial(_in_function, "if flag:\n    x{n} = x{m}\nelse:\n    x{n} = [x{m}][0]"),
    "doubling tuples": partial(_in_function, "x{n} = (x{m}, x{m})\nif x{n} == (): pass"),
    "doubling text": lambda size: _case("", "x = 'a'\n" + "x = x + x\n" * size + "getattr(dep, x, 1)"),
    "methods": lambda size: _case("class C:\n    def get(self):\n        return self", "dep.C()" + ".get()" * size),
    "elifs": lambda size: _case("", "if input(): pass\n" + "elif input(): dep.put(1)\n" * size),
    "sums": lambda size: _case("", "x = dep.put(1)" + " + 1" * size),
}
