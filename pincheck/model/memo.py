"""Locks and remembered answers that are safe in threads and across a fork."""

import os
from collections.abc import Callable, Hashable
from threading import RLock
from typing import Any, Generic, TypeVar

from pincheck.model.errors import NoVerdictError

T = TypeVar("T")


class Memo:
    def __init__(self) -> None:
        self._locks: dict[Hashable, RLock] = {}
        self._answers: dict[Hashable, Any] = {}

    def lock(self, key: Hashable = None) -> RLock:
        """Each process has its own, because a thread that held one at a fork is not there to release it."""
        return self._locks.setdefault((os.getpid(), key), RLock())

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute once, however many threads ask. A failure is kept too, so that a dead host is waited for once."""
        if key not in self._answers:
            with self.lock(key):
                if key not in self._answers:
                    try:
                        self._answers[key] = compute()
                    except NoVerdictError as error:
                        self._answers[key] = error
        answer: T = self._answers[key]
        if isinstance(answer, NoVerdictError):
            raise answer
        return answer


class once(Generic[T]):
    """A `cached_property` without the lock that it takes before Python 3.12, which costs more than most answers."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute, self._name = compute, compute.__name__

    def __get__(self, instance: object, _: object = None) -> T:
        answer = self._compute(instance)
        setattr(instance, self._name, answer)
        return answer
