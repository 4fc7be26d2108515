"""Forked workers give every answer once, in order, or a clear failure."""

import os
import sys
from itertools import repeat

import pytest

from pincheck.engine import workers
from pincheck.model.errors import NoVerdictError

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")
SIZES = {f"{number}.py": 100_000 for number in range(12)}


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2})


@pytest.mark.parametrize(("memory", "processes"), [(1 << 40, 3), (0, 12)])
def test_a_worker_lasts_until_it_has_grown(memory, processes, monkeypatch):
    monkeypatch.setattr(workers, "_MEMORY", 0)
    monkeypatch.setattr(workers, "_LEAST_SHARE", memory)
    answers = workers.in_parallel(lambda paths: (paths, os.getpid()), SIZES)
    assert [path for paths, _ in answers for path in paths] == list(SIZES)
    assert len({pid for _, pid in answers}) == processes


def test_a_workers_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        workers.in_parallel(lambda paths: 1 / ("7.py" not in paths), SIZES)


def test_a_worker_that_dies_gives_no_verdict():
    with pytest.raises(NoVerdictError, match="killed"):
        workers.in_parallel(lambda paths: "7.py" in paths and os._exit(1), SIZES)


def test_chores_stop_when_the_work_is_done():
    assert workers.aside(os.getppid, repeat(None)) == os.getpid()
