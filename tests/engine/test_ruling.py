import pytest

import pincheck
from tests.support.rules import expect, manifest, rule_file, seen

API = """
def f(n=0, m=0, items=(), mode=None): ...
def copy(there, here): ...
def launch(kernel, mode=None): ...
def lock(p, out=None): ...
def unlock(p): ...
def box(): ...
class Page:
    def __init__(self, size=64): ...
class Base:
    def fill(self, n): ...
class Grid(Base): ...
"""


@pytest.fixture
def ruled(project, index):
    """Pins `dep` 1 and gives the project these rules."""
    for version in "12":
        index.add_wheel("dep", version, {"dep/__init__.py": "from dep.core import *\n", "dep/core.py": API})

    def give(*bodies):
        project.write(manifest("dep==1") | {"rules.toml": rule_file(*bodies)})
        return project

    return give


def test_units_follow_arithmetic_and_then_names(ruled):
    source = """
    from dep import f
    def g(x, row_bytes, itemsize, count, xs):
        pitch = x.stride(0) * x.element_size()
        f(pitch)  # <- unit-mismatch
        f(int(pitch) + 8)  # <- unit-mismatch
        f(count * itemsize)  # <- unit-mismatch
        f(n=row_bytes)  # <- unit-mismatch
        f([y.nbytes for y in xs])  # <- unit-mismatch
        spread = (pitch, 1)
        f(*spread)  # <- unit-mismatch
        f(pitch // x.element_size())
        f(row_bytes // 4)
        f(count)
        size_bytes = x.numel()
        f(size_bytes)
        f(pitch, 1.5)
    """
    expect(ruled('calls = "dep.f"\nunit.n = "elements"\nunless = "m == 1.5"'), source)


def test_times_and_pairs(ruled):
    source = """
    import dep, time
    def g(timeout_s, wait_ms, delta, k):
        dep.f(timeout_s)  # <- unit-mismatch
        dep.f(delta.total_seconds())  # <- unit-mismatch
        dep.f(wait_ms / 1000)  # <- unit-mismatch
        dep.f(1000 * timeout_s)
        dep.f(wait_ms, items=[k * 2, k])
        dep.f(30, items=[k, 2 * k])  # <- unit-mismatch
    """
    expect(ruled('calls = "dep.f"\nunit = { n = "milliseconds", "items[-1]" = "pairs" }'), source)


def test_roles_need_both_arguments_crossed(ruled):
    source = """
    import dep
    def g(src, target, other):
        a = src.data_ptr()
        dep.copy(a, target)  # <- role-mismatch
        dep.copy(target, a)
        dep.copy(src, other)
    """
    expect(ruled('calls = "dep.copy"\nrole = { there = "destination", here = "source" }'), source)


def test_limits_fold_constants_and_never_guess(ruled):
    project = ruled('calls = "dep.f"\nrequire = "n % 4 == 0 and 0 <= n - m < 64"\nraises = "ValueError"')
    project.write({"sizes.py": "ODD = 2 * 3\n"})
    source = """
    import dep, sizes
    def g(x):
        dep.f(sizes.ODD)  # <- value-refused
        dep.f(6, x)  # <- value-refused
        dep.f(m=4)  # <- value-refused
        dep.f(**{"n": 128})  # <- value-refused
        dep.f(5 if x else 7)  # <- value-refused
        dep.f(5 if x else 8)
        dep.f(x)
        dep.f(m=4, **x)
        try:
            dep.f(5)
        except ValueError:
            pass
    """
    expect(project, source)
    project.write({"sizes.py": "ODD = 8\n"})
    assert (4, "value-refused") not in seen(project)


def test_a_limit_spans_two_calls_and_covers_assignments(ruled):
    project = ruled('calls = "dep.f"\nrequire = "n % items.size == 0"', 'calls = "dep.Page"\nrequire = "size > 0"')
    source = """
    import dep
    def g(x):
        dep.f(96, items=[dep.Page(32), dep.Page()])  # <- value-refused
        dep.f(96, items=[dep.Page(32), dep.Page(x)])
    """
    expect(project, source)
    source = """
    import dep
    def g(x):
        page = dep.Page(7)
        page.size = -1  # <- value-refused
        page.size = 32
        dep.f(96, items=[page])
    """
    expect(project, source)


def test_a_name_stands_for_its_definition(ruled):
    source = """
    import dep
    from dep.core import f as renamed
    class Own(dep.Grid): ...
    renamed(1)  # <- feature-unsupported
    Own().fill(1)  # <- feature-unsupported
    dep.copy(1, 2)
    """
    expect(ruled('calls = ["dep.f", "dep.Grid.fi*"]\nunsupported = true'), source)


def test_given_is_false_for_none_and_undecided_for_an_optional_parameter(ruled):
    source = """
    import dep
    def g(x, maybe=None):
        dep.f(mode=x)  # <- feature-unsupported
        dep.f(mode=maybe)
        dep.f(mode=None)
        dep.f(**x)
    """
    expect(ruled('calls = "dep.f"\nwhen = "given(mode)"\nunsupported = true'), source)


def test_a_mode_reaches_the_functions_of_a_kernel(ruled):
    inside = "inside = { calls = 'dep.launch', argument = 'kernel', when = \"type(mode) == 'Page' or within('sim')\" }"
    project = ruled(f'calls = "dep.f"\n{inside}\nunsupported = true')
    run = "import dep, app, functools\ndep.launch(functools.partial(app.a, 1), dep.Page())\ndep.launch(app.b, True)\n"
    project.write({"run.py": f"{run}def go(sim):\n    with sim():\n        dep.launch(app.c)\n"})
    source = """
    import dep
    def helper():
        dep.f()  # <- feature-unsupported
    def a(flag):
        helper()
        if flag:
            dep.f(1)  # <- feature-unsupported:warning
    def b():
        dep.f()
    def c():
        dep.f()  # <- feature-unsupported
    """
    expect(project, source)
    expect(project, "\n\n" + source)


def test_pairs_hold_along_every_path(ruled):
    project = ruled(
        'calls = "dep.lock"\nclosed-by = { calls = "dep.unlock", on = "p" }',
        'calls = "dep.unlock"\nopened-by = { calls = "dep.lock", on = "p" }',
    )
    source = """
    import atexit, contextlib, dep
    def never(p):
        dep.lock(p)  # <- call-unpaired
    def early(p, x):
        dep.lock(p)  # <- call-unpaired
        if x:
            return
        dep.unlock(p)
    def one_of_two(p, q):
        dep.lock(p)
        dep.lock(q)  # <- call-unpaired
        dep.unlock(p)
    def wrong(p, out):
        dep.lock(p, out)  # <- call-unpaired
        dep.unlock(out)  # <- call-unpaired
    def skipped(ps):
        for p in ps:
            dep.lock(p)  # <- call-unpaired
            if p.empty:
                continue
            dep.unlock(p)
    def aliased(t, x):
        address = t.data_ptr()
        dep.lock(address)
        try:
            if x:
                raise ValueError
            return x
        finally:
            dep.unlock(t.data_ptr())
    def failed(p):
        status = dep.lock(p)
        if status != 0:
            raise OSError(status)
        dep.unlock(p)
    def succeeded(p):
        if dep.lock(p) == 0:
            dep.unlock(p)
    def same_test(p, x):
        if x:
            dep.lock(p)
        if x:
            dep.unlock(p)
    def flagged(p, x):
        held = False
        if x > 1:
            dep.lock(p)
            held = True
        if held:
            dep.unlock(p)
    def in_two_loops(ps):
        for p in ps:
            dep.lock(p)
        for q in ps:
            dep.unlock(q)
    def returned(p, out):
        dep.lock(p, out)
        return out
    def wrapper(p):
        return dep.lock(p)
    def later(p):
        dep.lock(p)
        atexit.register(dep.unlock, p)
    def release(p):
        dep.unlock(p)
    def by_a_helper(p):
        dep.lock(p)
        release(p)
    @contextlib.contextmanager
    def managed(p):
        dep.lock(p)
        yield
        dep.unlock(p)
    class Held:
        def __enter__(self):
            dep.lock(self.p)
    """
    expect(project, source)


def test_a_change_of_meaning_fails_the_calls_that_crossed_it_untouched(ruled):
    project = ruled('calls = ["dep.f", "dep.box"]\napplies.version = ">=2"\nchanged = true')
    before = "import dep\ndep.f(1)\ndep.f(m=2)\ndep.f(dep.box())\n"
    project.commit({"app.py": before})
    assert seen(project) == []
    project.commit(manifest("dep==2") | {"app.py": before.replace("m=2", "m=2000")})
    project.commit({"app.py": before.replace("m=2", "m=2000") + "dep.f(items=[])\n"})
    assert seen(project) == [(2, "meaning-changed")]
    project.write(manifest("dep==1"))
    assert seen(project) == [(3, "meaning-changed"), (5, "meaning-changed")]


def test_a_rule_covers_a_function_with_no_readable_signature(project, index):
    index.add_wheel("dep", "1", {"dep.so": ""})
    project.write(manifest("dep==1") | {"rules.toml": rule_file('calls = "dep.f"\nrequire = "n > 0"')})
    expect(project, "import dep\ndep.f(n=0)  # <- value-refused\ndep.f(0)\n")


def test_an_edited_rule_takes_effect_at_once(ruled):
    expect(ruled('calls = "dep.f"\nrequire = "n > 0"'), "import dep\ndep.f(1)\n")
    assert seen(ruled('calls = "dep.f"\nrequire = "n > 1"')) == [(2, "value-refused")]


@pytest.mark.parametrize(
    ("applies", "holds"),
    [
        ('{ files = "dep/*.py", has = "MODE=\'new\'" }', [False, True, False]),
        ('{ files = "dep/*.py", lacks = "new" }', [True, False, True]),
        ('{ since = ["0123456789", "SECOND"] }', [False, True, True]),
        ('{ since = "SECOND", before = "THIRD" }', [False, True, False]),
        ('{ parameters = "extra" }', [False, False, True]),
        ('{ files = "*.cpp", has = "x", version = ">=1.2" }', [False, True, True]),
    ],
)
def test_where_a_rule_applies(project, upstream, applies, holds):
    sources = ["def f(n): ...\n", 'MODE = "new"\ndef f(n): ...\n', "def f(n, extra=0): ...\n"]
    commits = []
    for number, source in enumerate(sources, 1):
        commits.append(upstream.commit({"dep/__init__.py": source}))
        upstream.git("tag", f"v1.{number}")
    applies = applies.replace("SECOND", commits[1][:9]).replace("THIRD", commits[2])
    rules = rule_file(f'calls = "dep.f"\nunsupported = true\napplies = {applies}')
    project.write({"app.py": "import dep\ndep.f(1)\n", "rules.toml": rules})
    for number, wanted in enumerate(holds, 1):
        project.write(manifest(f"dep @ git+{upstream.url}@v1.{number}"))
        assert bool(seen(project)) is wanted


def test_a_rule_that_cannot_be_placed_leaves_the_call_unchecked(ruled):
    project = ruled('calls = "dep.f"\nunsupported = true\napplies.since = "0123456789"')
    project.write({"app.py": "import dep\ndep.f(1)\n"})
    report = pincheck.check(project.root)
    assert report.passed and "breaks the rule r0" in report.unchecked[0].reason


def test_a_compiler_supplies_private_keywords_inside_a_kernel(project, index):
    source = """
import functools
def jit(f): return f
def builtin(f):
    @functools.wraps(f)
    def wrapper(*args, **kwargs):
        if "_builder" not in kwargs or kwargs["_builder"] is None:
            raise ValueError("`_builder` must be provided")
        return f(*args, **kwargs)
    return wrapper
@builtin
def dot(a, b, _builder=None): ...
"""
    index.add_wheel("dep", "1", {"dep.py": source})
    project.write(manifest("dep==1", ()))
    expect(project, "import dep\n@dep.jit\ndef k(a):\n    dep.dot(a, a)\n    dep.dot(a, c=a)  # <- call-rejected\n")
