"""Every way in: each command, the library call and the pytest plugin. Nothing here uses the network."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence

from benchmarks import synthetic
from benchmarks.contest import COLD, WARM, Project, show_peer, time_peer
from benchmarks.scaling import steady_project
from benchmarks.timing import Bench, program
from examples.demo import commit
from pincheck.cli import COMMANDS
from tests.support.repositories import write

_RELEASES = 8
_ARGUMENTS = {
    "api": ["dep0==1.0", "dep0"],
    "diff": ["dep0==1.0", f"dep0=={_RELEASES}.0"],
    "bisect": ["dep0"],
    "bump": ["dep0"],
    "accept": ["dep0"],
    "explain": ["argument-moved"],
}
_TESTS = {
    "pytest.ini": "[pytest]\n",
    "test_plain.py": "def test_sum():\n    assert sum([1, 2]) == 3\n",
    "test_fake.py": (
        "def test_resize(pinned):\n"
        "    fake = pinned.fake('dep0')\n"
        "    fake.resize(1, 2)\n"
        "    assert fake.resize.calls == [{'height': 1, 'width': 2}]\n"
    ),
}


def startup(bench: Bench) -> None:
    """Each command with `--help`: its imports and its parser, and no work."""
    pincheck = program("pincheck")
    ours = {f"{name} --help": [pincheck, name, "--help"] for name in COMMANDS} | {"--version": [pincheck, "--version"]}
    others = {"python -c pass": [sys.executable, "-c", "pass"]}
    others |= {f"{name} --version": [program(name), "--version"] for name in ("ty", "pyrefly")}
    for _ in bench.rounds(times=5):
        for label, command in (others | ours).items():
            bench.time(label, command, bench.scratch, os.environ)
    for label in others | ours:
        bench.show(label)
    bench.at_most("slowest start, ms", 1000 * max(bench.cost(label).seconds for label in ours), 100)


def _projects(bench: Bench) -> Iterator[Project]:
    """A small and a large one. `dep0` has later releases, whose second half breaks a call."""
    for file_count, pin_count in bench.size([(5, 2), (1_000, 40)], [(5, 2)]):
        with synthetic.loopback_index() as index:
            project = steady_project(bench, index, file_count, pin_count)
            for release in range(2, _RELEASES + 1):
                synthetic.publish(index, "dep0", release, is_swapped=release > _RELEASES // 2)
            write(project.root, synthetic.resizer("dep0") | _TESTS)
            commit(project.root, "Resize")
            yield project


def _time_each(bench: Bench, commands: Mapping[str, Sequence[str]], checks: Sequence[str]) -> None:
    """Each command cold and warm. Those in `checks` do the peer's job, and are set beside it."""
    for project in _projects(bench):
        for _ in bench.rounds():
            time_peer(bench, project)
            for name, command in commands.items():
                project.forget()
                for cache in (COLD, WARM):
                    bench.time(f"{name}, {cache}", command, project.root, project.variables)
                    if synthetic.git(project.root, "status", "--porcelain"):
                        synthetic.git(project.root, "reset", "-q", "--hard")
                        synthetic.git(project.root, "clean", "-q", "--force", "-d")
        print(project.name)
        peer = show_peer(bench)
        for name in commands:
            for cache in (COLD, WARM):
                bench.show(f"{name}, {cache}", peer.rival_of(cache) if name in checks else None)


def commands(bench: Bench) -> None:
    """Each command at work, on a small and a large project."""
    _time_each(bench, {name: [program("pincheck"), name, *_ARGUMENTS.get(name, [])] for name in COMMANDS}, ["check"])


def library(bench: Bench) -> None:
    """`pincheck.check()` in a new process, beside the command."""
    calls = {
        "import pincheck": [sys.executable, "-c", "import pincheck"],
        "pincheck.check()": [sys.executable, "-c", "import pincheck; assert pincheck.check().passed"],
        "the command": [program("pincheck")],
    }
    _time_each(bench, calls, ["pincheck.check()", "the command"])


def plugin(bench: Bench) -> None:
    """A pytest run of one test: without the plugin, with it idle, with `--pincheck`, and with a stand-in."""
    pytest = [program("pytest"), "-q", "-p", "no:cacheprovider"]
    runs = {
        "no plugin": [*pytest, "-p", "no:pincheck", "test_plain.py"],
        "idle plugin": [*pytest, "test_plain.py"],
        "--pincheck": [*pytest, "--pincheck", "test_plain.py"],
        "pinned.fake": [*pytest, "test_fake.py"],
    }
    _time_each(bench, runs, ["--pincheck"])
