"""What a statement is judged to do must not depend on which statements were judged before it."""

import random

import pytest

from tests.support.cases import run_case

NAMES = "abcde"


def tangle(chance):
    """Functions and attributes whose values come from each other, and at last from the dependency."""
    lines = ["import dep"]
    for name in NAMES:
        first, second = (chance.choice([f"{chance.choice(NAMES)}()", f"Box().{chance.choice(NAMES)}"]) for _ in "12")
        source = chance.choice([first, "dep.Thing()", "dep.Thing().again()"])
        lines += [f"def {name}():", f"    return {source} if input() else {second}.again()"]
    lines += ["class Box:", "    def __init__(self):"]
    return "\n".join(lines + [f"        self.{name} = {chance.choice(NAMES)}()" for name in NAMES]) + "\n"


@pytest.mark.parametrize("seed", range(12))
def test_the_order_of_statements_changes_no_verdict(seed, tmp_path):
    chance = random.Random(seed)
    files = {
        "both/dep/__init__.py": "class Thing:\n    def again(self):\n        return Thing()\n    def use(self): ...\n",
        "z_tangle.py": tangle(chance),
    }
    uses = [f"{source}.use(1)" for name in NAMES for source in (f"t.{name}()", f"t.Box().{name}")]
    verdicts = set()
    for number in range(3):
        chance.shuffle(uses)
        text = "import dep, z_tangle as t\n" + "\n".join(uses)
        report = run_case(tmp_path / str(number), files | {"app.py": text})
        places = [each.span for each in (*report.findings, *report.unchecked)]
        verdicts.add((report.checked, *sorted(uses[at.line - 2] for at in places if at.path == "app.py")))
    assert len(verdicts) == 1


DEEP = """
def exported(name):
    def decorator(cls):
        return cls
    return decorator
@exported("dep")
class Thing: ...
def first(job): return second(job)
def second(job): return third(job)
def third(job): return Thing() if job else None
"""


@pytest.mark.parametrize("before", ["", "dep.first(lambda: 1).__class__"])
def test_a_class_is_the_same_when_it_is_first_met_deep_in_a_call(before, tmp_path):
    report = run_case(tmp_path, {"both/dep/__init__.py": DEEP, "app.py": f"import dep\n{before}\ndep.Thing().gone"})
    assert [finding.code for finding in report.findings] == ["name-missing"]
