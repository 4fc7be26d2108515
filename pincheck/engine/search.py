"""Finds where a run of revisions turns, with few looks."""

from bisect import bisect_left
from collections.abc import Callable, Sequence


def turn(low: int, high: int, likely: Sequence[int], has_turned: Callable[[int], bool]) -> int:
    """A place after `low` that has turned, as `high` has, while the one before it has not.

    The `likely` places are tried first. They only save looks: the answer holds even if it is none of them.
    """
    inside = [place for place in likely if low < place < high]
    at = bisect_left(inside, True, key=has_turned)
    low, high = [low, *inside, high][at : at + 2]
    if high - 1 == low or not has_turned(high - 1):
        return high
    return low + 1 + bisect_left(range(low + 1, high - 1), True, key=has_turned)
