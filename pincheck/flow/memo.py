"""Remembers answers together with what they read of the project, so that a cached verdict knows when it is stale."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from pincheck.flow.bits import name_bits

T = TypeVar("T")
Memo = dict[Any, Any]


DEEPEST = 300
_LARGEST_TANGLE = 128
"""Past this many, provisional answers are kept, since working each out afresh would cost their square."""


class Ledger:
    def __init__(self) -> None:
        self.mask = 0
        """A Bloom filter of what was read, so that passing on what a remembered answer read is one `or`."""
        self.depth = 0
        """How many questions are being worked out, one inside the other."""
        self.cycles: list[tuple[int, list[Callable[[], object]]]] = []
        """The depth of each open question that was asked again, with how to forget the answers that rest on that."""
        self.specialised = 0
        """How many calls are being evaluated for their own arguments, which nothing remembers."""

    def note(self, path: str, name: str) -> None:
        self.mask |= name_bits(path, name)

    def meet(self, depth: int) -> None:
        """The question at this depth is needed before it has its answer."""
        self.cycles.append((depth, []))

    def lean(self) -> None:
        """A provisional answer is used."""
        if self.cycles:
            self.meet(min(depth for depth, _ in self.cycles))

    def close(self, first: int, forget: Callable[[], object]) -> bool:
        """Ends a question that met the cycles from `first` on, and says whether its answer is only provisional.

        Such an answer serves until the question that it leans on ends, lest each path through a tangle be walked. If it
        lasted, verdicts would depend on which statement had come first.
        """
        depth = min(each for each, _ in self.cycles[first:])
        forgets = [each for _, listed in self.cycles[first:] for each in listed][: _LARGEST_TANGLE + 1]
        del self.cycles[first:]
        if is_provisional := depth <= self.depth:
            self.cycles.append((depth, [*forgets, forget]))
        elif len(forgets) <= _LARGEST_TANGLE:
            for each in forgets:
                each()
        return is_provisional


LEDGER = Ledger()


def remember(memo: Memo, key: Hashable, compute: Callable[[], T], busy: T) -> T:
    """`busy` answers a question that is asked while it is being worked out."""
    entry, ledger = memo.get(key), LEDGER
    if type(entry) is tuple:
        if entry[1]:
            ledger.mask |= entry[1]
        if entry[2]:
            ledger.lean()
        answer: T = entry[0]
        return answer
    if entry or ledger.depth > DEEPEST:
        ledger.meet(entry or 1)
        return busy
    outer, specialised, first = ledger.mask, ledger.specialised, len(ledger.cycles)
    ledger.depth += 1
    memo[key], ledger.mask, ledger.specialised = ledger.depth, 0, 0
    try:
        answer = compute()
    finally:
        del memo[key]
        mask, ledger.specialised = ledger.mask, specialised
        if outer:
            ledger.mask = outer | mask if mask else outer
        ledger.depth -= 1
        is_provisional = len(ledger.cycles) > first and ledger.close(first, partial(memo.pop, key, None))
    memo[key] = answer, mask, is_provisional
    return answer
