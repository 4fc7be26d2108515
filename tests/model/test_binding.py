"""The binder, against real Python calls."""

import random

import pytest

from pincheck.model.binding import Shape, bind
from pincheck.model.signature import Kind, Parameter, Signature

NAMES = "abcdef"


def any_signature(chance):
    names = iter(chance.sample(NAMES, 6))
    kinds = sorted(chance.choices((Kind.POSITIONAL_ONLY, Kind.EITHER), k=chance.randrange(4)))
    required = chance.randint(0, len(kinds))
    parameters = [Parameter(next(names), kind, None if i < required else "None") for i, kind in enumerate(kinds)]
    parameters += [Parameter("args", Kind.VAR_POSITIONAL)] * (chance.random() < 0.3)
    for _ in range(chance.randrange(3)):
        parameters.append(Parameter(next(names), Kind.KEYWORD_ONLY, chance.choice((None, "None"))))
    return Signature((*parameters, *[Parameter("kwargs", Kind.VAR_KEYWORD)] * (chance.random() < 0.3)))


def calls(seed):
    """Signatures, each with the real function and what a call passes."""
    chance = random.Random(seed)
    for _ in range(200):
        signature, scope = any_signature(chance), {}
        exec(f"def {signature.render('real')}: return locals()", scope)
        for _ in range(10):
            keywords = chance.sample([*NAMES, "args", "kwargs"], chance.randrange(4))
            yield signature, scope["real"], chance.randrange(5), tuple(keywords)


def landings(function, count, keywords):
    """By position and keyword, the parameter that takes it. None if Python refuses the call."""
    try:
        taken = function(*range(count), **{keyword: keyword for keyword in keywords})
    except TypeError:
        return None
    held = ((name, value if name in ("args", "kwargs") else [value]) for name, value in taken.items())
    return {value: name for name, values in held for value in values if value is not None}


@pytest.mark.parametrize("seed", range(3))
def test_it_refuses_what_python_refuses_and_places_the_rest_alike(seed):
    refused = set()
    for signature, function, count, keywords in calls(seed):
        binding = bind(signature, Shape(count, keywords))
        places = {argument: signature.parameters[index].name for argument, index in binding.places.items()}
        assert (None if binding.faults else places) == landings(function, count, keywords), (signature, count, keywords)
        refused |= {fault.kind for fault in binding.faults}
    assert refused == {"unknown-keyword", "positional-only", "duplicate", "too-many", "missing"}


@pytest.mark.parametrize("seed", range(3))
def test_a_call_that_works_is_never_refused_for_what_stars_hide(seed):
    for signature, function, count, keywords in calls(seed):
        if landings(function, count, keywords) is not None:
            assert not bind(signature, Shape(count // 2, keywords, more_positional=True)).faults
            assert not bind(signature, Shape(count, keywords[1:], more_keywords=True)).faults
            assert not bind(signature, Shape(count, (*keywords, "z"), possible=frozenset("z"))).faults
