"""Shares the answer for a call among all calls that agree in the arguments which it looked at."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import TypeVar

from pincheck.flow.memo import LEDGER, Memo
from pincheck.flow.values import PARAMETER, SOMETHING, Const, Lazy, Settle, Unknown, Value, identity, members

T = TypeVar("T")

Look = tuple[int, Settle]
_NAME_LIKE = re.compile(r"[\w.:]*|.{0,12}")


class Watched(Lazy):
    __slots__ = ("_index", "_looks", "_value")

    def __init__(self, index: int, value: Value, looks: dict[Look, Hashable]) -> None:
        self._index, self._value, self._looks = index, value, looks

    def settle(self, how: Settle) -> Value:
        value = _plain(how(self._value))
        self._looks[self._index, how] = _kind(value)
        return value


def _plain(value: Value) -> Value:
    """Prose and addresses decide nothing, and no two calls have the same."""
    is_text = isinstance(value, Const) and isinstance(value.value, str) and not value.probe
    return SOMETHING if is_text and isinstance(value, Const) and not _NAME_LIKE.fullmatch(value.value) else value


def _kind(value: Value) -> Hashable:
    return tuple(
        [(identity(m), m.probe, isinstance(m, Unknown) and (m is PARAMETER, m.package)) for m in members(value)]
    )


def shared(
    memo: Memo,
    key: Hashable,
    values: Sequence[Value],
    compute: Callable[[list[Value]], T],
    is_final: Callable[[T], bool],
) -> T:
    """`is_final` says that an answer holds no argument that it has yet to look at."""
    known: dict[tuple[Look, ...], dict[Hashable, tuple[T, int, bool]]] = memo.setdefault(key, {})
    for looked, answers in list(known.items()):
        found = answers.get(tuple([_kind(_plain(how(values[index]))) for index, how in looked]))
        if found is not None:
            LEDGER.mask |= found[1]
            if found[2]:
                LEDGER.lean()
            return found[0]
    looks: dict[Look, Hashable] = {}
    outer, LEDGER.mask, cycles = LEDGER.mask, 0, len(LEDGER.cycles)
    try:
        answer = compute([Watched(index, value, looks) for index, value in enumerate(values)])
        if is_final(answer):
            answers, kinds = known.setdefault(tuple(looks), {}), tuple(looks.values())
            is_provisional = len(LEDGER.cycles) > cycles and LEDGER.close(cycles, partial(answers.pop, kinds, None))
            answers[kinds] = answer, LEDGER.mask, is_provisional
    finally:
        LEDGER.mask |= outer
    return answer
