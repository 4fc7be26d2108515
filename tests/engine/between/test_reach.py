"""Which breaks are found, and which of them the project is shown to reach."""

import pytest

FUNCTION = "import base\ndef f(): base.old()\n"
OPTION = "import base\ndef f(given=None):\n    if given is None:\n        base.old()\n"
CLASS = "import base\nclass C:\n    def m(self): base.old()\n"
PART = {"top/__init__.py": "", "top/part.py": "from base import old\n"}


def loading(text):
    return PART | {"top/__init__.py": text}


REACHED = {
    "import on load": ("from base import old", "import top"),
    "read on load": ("import base\nx = base.old", "import top"),
    "class body": ("import base\nclass C:\n    x = base.old", "import top"),
    "default": ("import base\ndef f(x=base.old): ...", "import top"),
    "decorator": ("import base\n@base.old\ndef f(): ...", "import top"),
    "submodule": (PART, "from top import part"),
    "parent package": ({"top/__init__.py": "from base import old", "top/a.py": ""}, "import top.a"),
    "loaded by a module": (loading("from . import part"), "import top"),
    "loaded by a call": (loading("def f():\n    from . import part"), "import top\ntop.f()"),
    "loaded lazily": (
        {
            "top/__init__.py": "if TYPE_CHECKING:\n    from .part import f\nglobals().update(lazy)",
            "top/part.py": "from base import old\ndef f(): ...",
        },
        "from top import f",
    ),
    "call": (FUNCTION, "import top\ndef main(): top.f()"),
    "call on load": (FUNCTION + "f()", "import top"),
    "two calls": (FUNCTION + "def g(x):\n    if x: f()", "import top\ndef main(x): top.g(x)"),
    "nested function": ("import base\ndef f():\n    def g(): base.old()\n    g()", "import top\ntop.f()"),
    "callback": (FUNCTION + "def run(job): job()", "import top\ntop.run(top.f)"),
    "method": (CLASS, "import top\ntop.C().m()"),
    "inherited method": (CLASS, "import top\nclass D(top.C):\n    def go(self): self.m()"),
    "method of a subclass": (
        "import base\nclass A:\n    def run(self): self.m()\nclass B(A):\n    def m(self): base.old()",
        "import top\ntop.B().run()",
    ),
    "property": ("import base\nclass C:\n    @property\n    def p(self): return base.old", "import top\ntop.C().p"),
    "context manager": ("import base\nclass C:\n    def __enter__(self): base.old()", "import top\nwith top.C(): ..."),
    "class statement": (
        "import base\nclass C:\n    def __init_subclass__(cls): base.old()",
        "import top\nclass D(top.C): ...",
    ),
    "default taken": (OPTION, "import top\ntop.f()"),
    "keyword through a wrapper": (
        "import base\nclass W(base.Client):\n    def __init__(self, **k): super().__init__(**k)\ndef f(): W(proxies=1)",
        "import top\ntop.f()",
    ),
    "inherited attribute": (
        {
            "top/__init__.py": "from .a import A\nclass B(A):\n    def m(self): self.legacy()",
            "top/a.py": "import base\nclass A(base.Client): ...",
        },
        "import top\ntop.B().m()",
    ),
    "stored instance": (
        "import base\nclass C:\n    def __init__(self): self.c = base.Client()\n    def m(self): self.c.legacy()",
        "import top\ntop.C().m()",
    ),
    "name passed on": (
        {
            "top/__init__.py": "from .compat import Maker\nMaker(proxies=1)",
            "top/compat.py": "from base import Client as Maker",
        },
        "import top",
    ),
    "override": ("import base\nclass C(base.Client):\n    def label(self): ...", "import top\ntop.C().show()"),
    "swapped arguments": ("import base\ndef f(a, b): base.copy(a, b)", "import top\ntop.f(1, 2)"),
    "longer result": ("import base\ndef f():\n    a, b = base.pair()", "import top\ntop.f()"),
    "second name of a package": (
        {
            "top/__init__.py": "try: from .packages.base import old\nexcept ImportError: from base import old",
            "top/packages.py": "import sys\nfor n in ['base']: sys.modules[f'top.packages.{n}'] = __import__(n)",
        },
        "import top",
    ),
    "star imports": (
        {
            "top/__init__.py": "from .compat import *\ndef f(): Client(proxies=1)",
            "top/compat.py": "from base import Client",
        },
        "from top import *\ndef main(): f()",
    ),
    "override that its base calls on any instance": (
        "import base\nclass C(base.Client):\n    def label(self, *_): base.old()\ndef f(c: base.Client): c.show()",
        "import top\ndef main(x): top.C(); top.f(x)",
    ),
    "wrong exception caught": (FUNCTION, "import top\ntry: top.f()\nexcept KeyError: pass"),
    "guard that now holds": ("import base\nif base.__version__ >= '2': base.old()", "import top"),
}
UNREACHED = {
    "module": (PART, "import top"),
    "package": ("from base import old", "import base"),
    "function": (FUNCTION, "import top"),
    "function only named": (FUNCTION, "import top\nprint(top.f)"),
    "method": (CLASS, "import top\ntop.C()"),
    "overridden method": (CLASS + "class D(C):\n    def m(self): ...", "import top\ntop.D().m()"),
    "override": ("import base\nclass C(base.Client):\n    def label(self): ...", "import top\ntop.C()"),
    "argument given": (OPTION, "import top\ntop.f(given=1)"),
    "object given": (
        "import base\nclass S: ...\ndef f(session=None): return session or base.Client(proxies=1)",
        "import top\ntop.f(top.S())",
    ),
    "caught by the project": (FUNCTION, "import top\ntry: top.f()\nexcept AttributeError: pass"),
    "caught by an importer": (loading("try: from . import part\nexcept ImportError: pass"), "import top"),
    "version test in a caller": (FUNCTION + "def g():\n    if base.__version__ < '2': f()", "import top\ntop.g()"),
    "feature test in the project": (FUNCTION, "import top, base\nif hasattr(base, 'old'): top.f()"),
    "platform": (loading("import platform\nif platform.machine() == 's390x':\n    from . import part"), "import top"),
    "script": (FUNCTION + "if __name__ == '__main__': f()", "import top"),
    "types only": (PART, "import typing\nif typing.TYPE_CHECKING:\n    import top.part"),
    "package with no pin": (
        {
            "top/__init__.py": "try: from . import part\nexcept ImportError: pass",
            "top/part.py": "import absent, base\nbase.old",
        },
        "import top",
    ),
    "shim in the project": ("from base import old", "import base\nbase.old = print\nimport top"),
}
SOUND = {
    "fallback": "try: from base import old\nexcept ImportError: old = None",
    "version test": "import base\nif base.__version__ < '2': base.old()",
    "flag": "import base\nNEW = base.__version__ >= '2'\ndef f():\n    if NEW: return\n    base.old()\nf()",
    "feature test": "import base\nif hasattr(base, 'old'): base.old()",
    "own shim": "import base\nbase.old = print\ndef f(): base.old()\nf()",
    "second name of a package": {
        "top/__init__.py": "import base\nfrom . import packages\npackages.base.Client()",
        "top/packages.py": "import sys\nfor n in ['base']: sys.modules[f'top.packages.{n}'] = __import__(n)",
    },
    "switch between calls": "import base\ndef f(x):\n    if x: return base.Client()\n    return base.Client(proxies=1)",
    "switch in an expression": "import base\ndef f(new): return base.Client() if new else base.Client(proxies=1)",
    "switch between imports": "if unknown():\n    from base import copy as old\nelse:\n    from base import old",
    "switch to what is new": "import base\ndef f(new):\n    if new: base.Client().label(1)\n    else: base.old()",
    "own tests": {"top/__init__.py": "", "top/tests/test_a.py": "from base import old"},
    "fault within one package": "import base\ndef g(): ...\ndef f(): g(base)\nf()",
}


def errors(report):
    assert not report.problems
    return [finding for finding in report.findings if finding.severity == "error"]


@pytest.mark.parametrize("name", REACHED)
def test_a_break_that_is_reached_is_an_error(name, check):
    report = check(*REACHED[name])
    assert [(f.code, str(f.span), f.package) for f in errors(report)] == [
        ("dependency-broken", "requirements.txt:2", "base")
    ]
    assert not report.unreached


@pytest.mark.parametrize("name", UNREACHED)
def test_another_break_is_only_counted(name, check):
    report = check(*UNREACHED[name])
    assert (errors(report), len(report.unreached)) == ([], 1)


@pytest.mark.parametrize("name", SOUND)
def test_a_guarded_use_is_no_break(name, check):
    report = check(SOUND[name], "import top")
    assert (errors(report), report.unreached) == ([], ())


def test_a_path_may_cross_a_third_package(check, index):
    index.add_wheel("outer", "1.0", {"outer.py": "import top\n\ndef go():\n    top.f()\n"})
    report = check(FUNCTION, "import outer\nouter.go()", "outer==1.0\ntop==1.0\nbase==1.0\n")
    assert errors(report)[0].notes[:3] == (
        ("from", "app.py:2  outer.go()"),
        ("via", "outer.py:4  top.f()"),
        ("fails", "top/__init__.py:2  def f(): base.old()"),
    )


def test_a_package_that_the_project_imports_may_put_a_name_back(check, index, tmp_path):
    index.add_wheel("shim", "1.0", {"shim.py": "import base\nbase.old = print"})
    (tmp_path / "settings.py").write_text("import shim")
    report = check("from base import old", "import settings, top", "shim==1.0\ntop==1.0\nbase==1.0\n")
    assert (errors(report), len(report.unreached)) == ([], 1)


OVERRIDE = """
import base
class A:
    def m(self): ...
class B(A):
    def m(self): base.old()
def run(each: A): each.m()
"""


@pytest.mark.parametrize(
    ("calls", "count"), [("top.B(); top.run(x)", 1), ("top.run(x); top.B()", 1), ("top.run(x)", 0), ("top.B()", 0)]
)
def test_a_call_on_a_base_reaches_the_subclasses_that_are_instantiated(calls, count, check):
    assert len(errors(check(OVERRIDE, f"import top\ndef main(x): {calls}"))) == count


def test_such_a_call_counts_only_for_a_break_that_a_move_caused(check):
    report = check(OVERRIDE, "import top\ndef main(x): top.B(); top.run(x)", "top==1.0\nbase==2.0", deep=True)
    assert (errors(report), len(report.unreached)) == ([], 1)


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("base.Client(proxies=1)", 1),
        ("self.label()", 1),
        ("super().label()", 1),
        ("client = base.Client(); client.label()", 0),
        ("base.Client().legacy", 0),
        ("a, b = base.pair()", 0),
    ],
)
def test_a_break_that_rests_on_inference_needs_a_move(body, count, check):
    top, app = f"import base\nclass C(base.Client):\n    def m(self): {body}", "import top\ntop.C().m()"
    assert len(errors(check(top, app))) == 1
    assert len(errors(check(None, app, "top==1.0\nbase==2.0", deep=True))) == count


def test_cycles_of_imports_and_calls_end(check):
    top = PART | {
        "top/a.py": "from . import b\ndef f(n): b.g([n])",
        "top/b.py": "from . import a\ndef g(n): a.f(n + 1)",
    }
    report = check(top, "import top.a\ntop.a.f(0)")
    assert (errors(report), len(report.unreached)) == ([], 1)
