"""For random signatures and calls, a port gives each parameter the value that it had, by `inspect.Signature.bind`."""

import inspect
import random
from inspect import Parameter

import pytest

from tests.support.moves import answer, moved

KINDS = (Parameter.POSITIONAL_ONLY, *[Parameter.POSITIONAL_OR_KEYWORD] * 4, Parameter.KEYWORD_ONLY)
CASES = 250


def signature(chance, names):
    names = chance.sample(names, len(names))
    kinds = sorted(chance.choice(KINDS) for _ in names)
    required = chance.randint(0, len(names))
    defaults = [Parameter.empty if at < required else f"default {name}" for at, name in enumerate(names)]
    return inspect.Signature([Parameter(*row[:2], default=row[2]) for row in zip(names, kinds, defaults, strict=True)])


def call(chance, old):
    """Its arguments are names, constants and calls that note when they run."""
    parameters = list(old.parameters.values())
    least = sum(each.kind == Parameter.POSITIONAL_ONLY for each in parameters)
    count = chance.randint(least, sum(each.kind != Parameter.KEYWORD_ONLY for each in parameters))
    named = [each for each in parameters[count:] if each.default is Parameter.empty or chance.random() < 0.5]
    prefixes = [""] * count + [f"{each.name}=" for each in chance.sample(named, len(named))]
    forms = ("v{}", "v{}", "{}", "note({})")
    return f"f({', '.join(prefix + chance.choice(forms).format(at) for at, prefix in enumerate(prefixes))})"


def effect(text, under):
    """What each parameter gets, and the order of side effects."""
    order = []

    def function(*values, **named):
        bound = under.bind(*values, **named)
        bound.apply_defaults()
        return dict(bound.arguments), order

    return eval(text, {"f": function, "note": lambda n: order.append(n) or n, **{f"v{n}": n for n in range(9)}})


@pytest.mark.parametrize("seed", [1])
def test_a_port_keeps_each_value_and_the_order_of_effects(seed, project, upstream, capsys):
    chance, cases = random.Random(seed), {}
    for number in range(CASES):
        names = chance.sample("abcdeg", chance.randint(2, 5))
        old, new = signature(chance, names), signature(chance, names + ["z"] * (chance.random() < 0.3))
        cases[f"f{number}"] = old, new, call(chance, old).replace("f(", f"dep.f{number}(", 1)
    old, new = (
        {"__init__": "".join(f"def {name}{case[side]}:\n    return locals()\n" for name, case in cases.items())}
        for side in (0, 1)
    )
    caller = "import dep\n" + "".join(f"def use_{name}(): {case[2]}\n" for name, case in cases.items())
    moved(project, upstream, old, new, {"app.py": caller})
    failing = {finding["scope"] for finding in answer(capsys, project.root, "--fix")[1]["findings"]}
    lines = (project.root / "app.py").read_text().splitlines()[1:]
    ported = 0
    for (name, (old, new, before)), line in zip(cases.items(), lines, strict=True):
        after = line.partition(": ")[2]
        if f"use_{name}" in failing:
            assert after == before
            continue
        (values, order), (got, ran) = (
            effect("f" + text[len(name) + 4 :], under) for text, under in ((before, old), (after, new))
        )
        assert (values.items() <= got.items(), ran) == (True, order), f"{old} {new} {before} {after}"
        ported += after != before
    assert ported > CASES // 2
