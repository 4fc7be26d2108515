"""The changes between two definitions of one name, and the calls that each touches."""

from collections.abc import Callable, Iterator
from functools import partial

from pincheck.checks._uses import listed
from pincheck.checks.argument_moved import has_moved
from pincheck.model.binding import Shape
from pincheck.model.change import Change
from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Parameter, Signature

_STARRED = (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD)


def changes_of(
    name: str, old: Definition | None, new: Definition | None, is_respelled: Callable[[str], bool]
) -> Iterator[Change]:
    """`is_respelled` says whether two spellings of a parameter's default mean the same."""
    files = tuple(dict.fromkeys(each.span.path for each in (old, new) if each and each.span))
    if old is None or new is None:
        if known := old or new:
            message = f"the {known.kind.replace('static', 'method')} is {'gone' if old else 'new'}"
            yield Change((name,), "removed" if old else "added", message, files=files)
        return
    plain = name.rpartition(".")[2]
    for was in old.signatures if new.signatures else ():
        rows = (
            list(
                _between(was, now, partial(Change, (name,), was=was.render(plain), now=now.render(plain), files=files))
            )
            for now in new.signatures
        )
        # An overload lives on in the one that differs least.
        nearest = min(rows, key=lambda row: (sum(change.how != "added" for change in row), len(row)))
        yield from (each for each in nearest if each.how != "default" or not is_respelled(each.keywords[0]))


def _between(was: Signature, now: Signature, change: Callable[..., Change]) -> Iterator[Change]:
    old, new = ({p.label: p for p in each.parameters if p.label and p.kind not in _STARRED} for each in (was, now))
    before, after = ([p for p in each.parameters if p.kind <= Kind.EITHER] for each in (was, now))
    old_rest, rest = ({p.kind for p in each.parameters if p.kind in _STARRED} for each in (was, now))
    pairs = list(enumerate(zip(before, after, strict=False)))
    moved = {at: (a.label, b.label) for at, (a, b) in pairs if has_moved(a.label, b.label, list(old), list(new))}
    if moved:
        first = min(moved)
        message = f"argument {first + 1} was `{moved[first][0]}` and is now `{moved[first][1]}`"
        yield change("moved", message + f"; {len(moved) - 1} more moved" * (len(moved) > 1), positions=tuple(moved))
    if (len(after) < len(before) or Kind.VAR_POSITIONAL in old_rest) and Kind.VAR_POSITIONAL not in rest:
        yield change("refused", f"it takes at most {len(after)} by position", positions=(len(after),))
    if gone := tuple(name for name, p in old.items() if _has_keyword(p) and not _has_keyword(new.get(name))):
        if Kind.VAR_KEYWORD in rest:
            yield change("swallowed", f"`**kwargs` now takes {listed(gone)}", keywords=gone)
        else:
            yield change("refused", f"it no longer takes {listed(gone)} by name", keywords=gone)
    if Kind.VAR_KEYWORD in old_rest - rest:
        yield change("refused", "it no longer takes `**kwargs`", keywords=("**", *old, *new))
    renamed = {id(b): a for at, (a, b) in pairs if at not in moved}
    added = []
    for at, parameter in enumerate(now.parameters):
        name, earlier = parameter.label or f"#{at + 1}", old.get(parameter.label) or renamed.get(id(parameter))
        # A call that is written for the old signature passes it, if at all, at its old place.
        places = tuple(index for index, each in enumerate(before) if each is earlier)
        about = partial(change, positions=places, keywords=(name, earlier.label) if earlier else (name,))
        if parameter.kind in _STARRED or (earlier and earlier.default is None):
            continue
        if parameter.default is None:
            yield about("required", f"`{name}` is now required")
        elif earlier is None:
            added.append(name)
        elif earlier.default != parameter.default:
            yield about("default", f"`{name}` now defaults to `{parameter.default}`, not `{earlier.default}`")
    if added:
        yield change("added", f"it now takes {listed(added)}")


def _has_keyword(parameter: Parameter | None) -> bool:
    return parameter is not None and parameter.kind != Kind.POSITIONAL_ONLY


def touches(change: Change, shape: Shape | None) -> bool:
    """`shape` is what a call of the name passes, or None for any other use of it."""
    if shape is None or change.how in ("removed", "added"):
        return change.how == "removed"
    if "**" in change.keywords:
        return shape.more_keywords or not set(change.keywords).issuperset(shape.keywords)
    passes = any(at < shape.positional for at in change.positions) or not set(change.keywords).isdisjoint(
        shape.keywords
    )
    if change.how in ("default", "required"):
        return not passes
    return passes or (shape.more_positional if change.positions else shape.more_keywords)
