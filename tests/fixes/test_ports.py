"""Each row is a module before and after, a use, and its port. None means that it must stay a finding."""

import pytest

from pincheck.cli import main
from tests.support.moves import answer, moved

PUT, SWAPPED = "def f(a, b, n=0): return a, b, n", "def f(b, a, n=0): return a, b, n"
ONLY, ONLY_SWAPPED = "def f(a, b, /): return a, b", "def f(b, a, /): return a, b"
INSERTED = "def f(a, x=None, b=1, n=0): return a, b, n"
PASSES_ON = "def g({}): return a, b\ndef f(*args, **kwargs): return g(*args, **kwargs)"
HANDS_ON = "def g({0}): return {0} {1} 1\ndef f({0}=0): return g({0}={0})"
SHIM = """\
import warnings
def f(a, title=None, name=None):
    if name is not None:
        warnings.warn("name is deprecated", DeprecationWarning)
        title = name
    return a, title
"""
CALLS = {
    "swap": (PUT, SWAPPED, "f(p, q.r[0] * 2, 3)", "f(q.r[0] * 2, p, 3)"),
    "swap_keeps_brackets": (PUT, SWAPPED, "f((p), ( 1,\n 2 ))", "f(( 1,\n 2 ), (p))"),
    "effects_keep_their_order": (PUT, SWAPPED, "f(p(), q(), 3)", "f(a=p(), b=q(), n=3)"),
    "an_effect_may_rebind_a_name": (PUT, SWAPPED, "f(p, q())", "f(a=p, b=q())"),
    "a_constant_passes_an_effect": (PUT, SWAPPED, "f(1, q())", "f(q(), 1)"),
    "equal_arguments": (PUT, SWAPPED, "q = p\nf(p, q)", "q = p\nf(a=p, b=q)"),
    "comments": (PUT, SWAPPED, "f(\n p,  # from\n q,  # to\n)", "f(\n a=p,  # from\n b=q,  # to\n)"),
    "bare_walrus": (PUT, SWAPPED, "f(p := 1, q())", None),
    "nested": (PUT, SWAPPED, "f(f(p, q), 1)", "f(1, f(q, p))"),
    "no_keywords_to_keep_the_order": (ONLY, ONLY_SWAPPED, "f(p(), q())", None),
    "fallback": (
        PUT,
        SWAPPED,
        "try: from dep.fallback import f\nexcept ImportError:\n def f(a, b): pass\nf(p, q)",
        None,
    ),
    "spread": (PUT, SWAPPED, "t = p, q\nf(*t)", None),
    "unknown_spread": (PUT, INSERTED, "f(p, q, *r)", None),
    "unknown_keywords": (PUT, INSERTED, "f(p, q, **r)", "f(p, b=q, **r)"),
    "inserted": (PUT, INSERTED, "f(p, q, n = 2)", "f(p, b=q, n = 2)"),
    "through_a_wrapper": (PASSES_ON.format("a, b"), PASSES_ON.format("b, a"), "f(p, q)", "f(q, p)"),
    "extras": ("def f(a, b, *r): return a, b, r", "def f(b, a, *r): return a, b, r", "f(p, q, 1)", "f(q, p, 1)"),
    "keyword_only": (PUT, "def f(a, *, b, n=0): return a, b, n", "f(p, q, 1)", "f(p, b=q, n=1)"),
    "positional_only": (PUT, "def f(a, b, /, n=0): return a, b, n", "f(p, n=1, b=q)", "f(p, q, n=1)"),
    "lone_generator": ("def f(a): return a", "def f(*, a): return a", "f(x for x in p)", None),
    "placeholder": (INSERTED, "def f(a, b=1, n=0): return a, b, n", "f(p, None, q)", "f(p, q)"),
    "feature_is_gone": (INSERTED, "def f(a, b=1, n=0): return a, b, n", "f(p, 7, q)", None),
    "default_asked_for_by_name": (INSERTED, "def f(a, b=1, n=0): return a, b, n", "f(p, x=None)", None),
    "now_required": (
        "def f(a, n=5): return a, n",
        "def f(a, n): return a, n",
        "f(\n p,  # x\n)",
        "f(\n p,  # x\n n=5,\n)",
    ),
    "never_had_a_value": ("def f(a): return a", "def f(a, n): return a, n", "f(p)", None),
    "none_is_no_longer_handled": ("def f(a=None): return a or 1", "def f(a): return a + 0", "f()", None),
    "port_keeps_the_defaults": (PUT, "def f(b, a, n=1): return a, b, n", "f(p, q)", "f(q, p, n=0)"),
    "renamed": ("def f(a, hue=1): return a * hue", "def f(a, tint=1): return a * tint", "f(p, hue=2)", "f(p, tint=2)"),
    "respelled": ("def f(maxSize=1): return 1", "def f(x=0, max_size=1): return 2", "f(maxSize=2)", "f(max_size=2)"),
    "renamed_by_a_shim": (SHIM, "def f(a, title=None): return a, title", "f(p, name='x')", "f(p, title='x')"),
    "renamed_all_the_way": (HANDS_ON.format("hue", "+"), HANDS_ON.format("tint", "+"), "f(hue=2)", "f(tint=2)"),
    "only_handed_on_alike": (HANDS_ON.format("hue", "+"), HANDS_ON.format("tint", "-"), "f(hue=2)", None),
    "used_otherwise": ("def f(wait=1): return g(wait)", "def f(until=1): return g(until - t)", "f(wait=2)", None),
    "other_unit": ("def f(wait=0): return g(wait)", "def f(wait_ms=0): return g(wait_ms)", "f(wait=2)", None),
    "negated": ("def f(check=None): return check", "def f(no_check=None): return no_check", "f(check=2)", None),
    "other_default": ("def f(up=True): return g(up)", "def f(down=False): return g(down)", "f(up=False)", None),
    "result": ("def f(): a = b = 1; return a, b", "def f(): a = b = 1; return b, a", "p, q = f()", "q, p = f()"),
}
DEFAULTS = {
    "number": ("def f(n=-1): return n", "def f(n=2): return n", "f()", "f(n=-1)"),
    "constant": ("M = 'a'\ndef f(p, m=M): return m", "def f(p, m='b'): return m", "f(1)", 'f(1, m="a")'),
    "in_a_string": ("def f(m='a'): return m", "def f(m='b'): return m", 'f"{f()}"', "f\"{f(m='a')}\""),
    "none_means_something_else": ("def f(m=None): return m is None or m", "def f(m=0): return m", "f()", None),
    "no_constant": ("def f(m=len): return m", "def f(m=abs): return m", "f()", None),
    "no_longer_special": ("def f(m='warn'): return m == 'warn'", "def f(m=True): return m", "f()", None),
}


def left(report):
    return sorted({finding["path"].removesuffix(".py") for finding in report["findings"] if finding["symbol"]})


@pytest.mark.parametrize(
    ("rows", "options"), [(CALLS, []), (DEFAULTS, ["--write-defaults"])], ids=["calls", "defaults"]
)
def test_calls(rows, options, project, upstream, capsys):
    def caller(name, text):
        return f"from dep.{name} import f\n{text}\n"

    old, new = ({name: f"{row[side]}\n" for name, row in rows.items()} for side in (0, 1))
    moved(project, upstream, old, new, {f"{name}.py": caller(name, row[2]) for name, row in rows.items()})
    for _ in range(2):
        report = answer(capsys, project.root, "--fix", *options)[1]
        texts = {name: (project.root / f"{name}.py").read_text() for name in rows}
        assert texts == {name: caller(name, row[3] or row[2]) for name, row in rows.items()}
        assert left(report) == sorted(name for name, row in rows.items() if row[3] is None)
        assert not any(finding["fixable"] for finding in report["findings"])


def test_an_old_default_is_written_only_on_request(project, upstream):
    caller = "import dep.m\ndep.m.f()\n"
    moved(project, upstream, {"m": "def f(n=1): return n\n"}, {"m": "def f(n=2): return n\n"}, {"app.py": caller})
    assert main([str(project.root), "--fix"]) == 0
    assert (project.root / "app.py").read_text() == caller


OLD_NAMES = {
    "old": "from dep.core import shared\n"
    "def kept(): pass\ndef went(a): return a\ndef also(a): return a\ndef turned(a, b): return a\n"
    "def hid(a): return a\ndef legacy(a): return a\n"
    "def tally(a): return a + 1\ndef modern(a): return a * 2\nancient = modern\ndef stub(): pass\n",
    "core": "def shared(a, b): return a\n",
}
NEW_NAMES = {
    "old": "def kept(): pass\ndef count(a): return a + 1\ndef modern(a): return a * 2\ndef other(): pass\n",
    "core": "def shared(b, a): return a\n",
    "new": "def went(a): return a\ndef also(a): return a\ndef turned(b, a): return a\n",
    "v1": "def kept(): pass\ndef legacy(a): return a\n",
    "_inner": "def hid(a): return a\n",
}
NAMES = {
    "moved": ("from dep.old import went as w  # why", "from dep.new import went as w  # why"),
    "first": ("from dep.old import went, kept", "from dep.new import went\nfrom dep.old import kept"),
    "last": (
        "if x:\n  from dep.old import kept, went",
        "if x:\n  from dep.new import went\n  from dep.old import kept",
    ),
    "both": ("from dep.old import went, also", "from dep.new import went\nfrom dep.new import also"),
    "lines": (
        "from dep.old import (\n    went,\n    kept,\n)",
        "from dep.new import went\nfrom dep.old import (\n    kept,\n)",
    ),
    "brings_a_call_to_light": ("from dep.old import shared\nshared(p, q)", "from dep.core import shared\nshared(q, p)"),
    "would_hide_a_swap": ("from dep.old import turned\nturned(p, q)", None),
    "in_a_copy_of_the_old_api": ("from dep.old import legacy", None),
    "private": ("from dep.old import hid", None),
    "same_text": ("from dep.old import tally", "from dep.old import count as tally"),
    "too_little_text": ("from dep.old import stub", None),
    "alias": ("import dep.old\ndep.old.ancient(1)", "import dep.old\ndep.old.modern(1)"),
}


def test_names(project, upstream, capsys):
    moved(project, upstream, OLD_NAMES, NEW_NAMES, {f"{name}.py": f"{row[0]}\n" for name, row in NAMES.items()})
    report = answer(capsys, project.root, "--fix")[1]
    texts = {name: (project.root / f"{name}.py").read_text() for name in NAMES}
    assert texts == {name: f"{row[1] or row[0]}\n" for name, row in NAMES.items()}
    assert left(report) == sorted(name for name, row in NAMES.items() if row[1] is None)


def test_a_port_hides_no_other_error_in_its_file(project, upstream, capsys):
    old = f"{PUT}\ndef g(): head = data = 1; return head, data\n"
    new = f"{SWAPPED}\ndef g(): meta = data = 1; return data, meta\n"
    moved(project, upstream, {"m": old}, {"m": new}, {"app.py": "from dep.m import f, g\nf(p, q)\nx, y = g()\n"})
    status, report = answer(capsys, project.root, "--fix")
    assert "f(q, p)" in (project.root / "app.py").read_text()
    assert (status, [each["code"] for each in report["findings"] if each["symbol"]]) == (1, ["result-mismatch"])
