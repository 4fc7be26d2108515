"""How cost grows with the files, the pins and the history. Nothing here uses the network."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from benchmarks import synthetic
from benchmarks.contest import Project, contest
from benchmarks.synthetic import Files, callers, create_project, publish, requirements, resizer
from benchmarks.timing import Bench
from tests.support.index import Index

_MOST_FOR_TEN_TIMES = 12
_MOVES_READ = 20
"""pincheck looks back this far for a commit pin, so the breaking move is among these."""


def _grow(bench: Bench, create: Callable[[Index, int], Project], sizes: tuple[int, int], most: float) -> None:
    results = []
    for size in sizes:
        with synthetic.loopback_index() as index:
            results.append(contest(bench, create(index, size)))
    print(f"{sizes[1]:,} against {sizes[0]:,}")
    for label, small in results[0].costs.items():
        big = results[1].costs[label]
        cpu = f" (CPU {big.cpu_seconds / small.cpu_seconds:.2f})" if small.cpu_seconds else ""
        bench.at_most(f"{label}, times as long{cpu}", big.seconds / small.seconds, most)


def steady_project(bench: Bench, index: Index, file_count: int, pin_count: int) -> Project:
    packages = synthetic.package_names(pin_count)
    for package in packages:
        publish(index, package, 1)
    content = callers(file_count, packages) | {"requirements.txt": requirements(packages, 1)}
    return create_project(bench, index, f"{file_count:,} files, {pin_count} pins", [content])


def files(bench: Bench) -> None:
    """Ten times the files, with the same pins."""
    sizes = bench.size((300, 3_000), (10, 100))
    _grow(bench, lambda index, size: steady_project(bench, index, size, 5), sizes, _MOST_FOR_TEN_TIMES)


def pins(bench: Bench) -> None:
    """Ten times the pins, each used by one file."""
    sizes = bench.size((40, 400), (4, 40))
    _grow(bench, lambda index, size: steady_project(bench, index, size, size), sizes, _MOST_FOR_TEN_TIMES)


def commits(bench: Bench) -> None:
    """50 against 50,000 commits. The tenth moves a pin and breaks a call, whose file changes in one commit of 50."""

    def history(count: int) -> Iterator[Files]:
        content = callers(bench.size(100, 10), ["dep0"])
        services = [path for path in content if "service" in path]
        yield content | resizer("dep0") | {"requirements.txt": requirements(["dep0"], 1)}
        for number in range(1, count):
            if number == 9:
                yield {"requirements.txt": requirements(["dep0"], 2)}
            elif number % 50 == 25:
                yield resizer("dep0", number)
            else:
                path = services[number % len(services)]
                yield {path: f"{content[path]}\n\nNOTE = {number}\n"}

    def create(index: Index, count: int) -> Project:
        publish(index, "dep0", 1)
        publish(index, "dep0", 2, is_swapped=True)
        return create_project(bench, index, f"{count:,} commits", history(count), errors=1)

    _grow(bench, create, (50, bench.size(50_000, 2_000)), 2)


def _moving_project(bench: Bench, index: Index, name: str, pin_lines: list[str]) -> Project:
    start = callers(bench.size(100, 10), ["dep0"]) | resizer("dep0") | {"requirements.txt": pin_lines[0]}
    changes = [start]
    for number, line in enumerate(pin_lines[1:], 1):
        changes += [{"requirements.txt": line}, resizer("dep0", number)]
    return create_project(bench, index, name, changes, errors=1)


def moves(bench: Bench) -> None:
    """Ten times the moves of one pin, first a commit pin and then a version pin. One move breaks a call."""

    def of_commit(index: Index, count: int) -> Project:
        last_good = count - min(count, _MOVES_READ) // 2
        upstream = bench.scratch / f"upstream-{count}"
        manifest = {"pyproject.toml": '[project]\nname = "dep0"\nversion = "1"\n'}
        releases = (synthetic.package_files("dep0", each, is_swapped=each > last_good) for each in range(count + 1))
        hashes = synthetic.create_repository(upstream, (release | manifest for release in releases))
        lines = [f"dep0 @ git+{upstream.as_uri()}@{each}\n" for each in hashes]
        # The peer gets the last commit as a wheel, which spares it a build.
        publish(index, "dep0", count, is_swapped=True)
        as_wheel = bench.scratch / "wheel.txt"
        as_wheel.write_text(requirements(["dep0"], count))
        return replace(_moving_project(bench, index, f"{count} moves of a commit pin", lines), requirements=as_wheel)

    def of_version(index: Index, count: int) -> Project:
        for release in range(count + 1):
            publish(index, "dep0", release, is_swapped=release > count // 2)
        lines = [requirements(["dep0"], release) for release in range(count + 1)]
        project = _moving_project(bench, index, f"{count} moves of a version pin", lines)
        return replace(project, options=["--base", f"HEAD~{2 * count}"])

    for create in (of_commit, of_version):
        _grow(bench, create, bench.size((20, 200), (2, 20)), _MOST_FOR_TEN_TIMES)


def lock(bench: Bench) -> None:
    """One commit moves 4 or 40 locked packages. Each calls the next, and each move breaks one call."""

    def create(index: Index, count: int) -> Project:
        packages = synthetic.package_names(count)
        content = callers(bench.size(5, 1) * count, packages)
        for package, following in pairwise([*packages, ""]):
            publish(index, package, 1, needs=following)
            publish(index, package, 2, is_swapped=True, needs=following)
            content |= resizer(package)
        before, after = ({"requirements.txt": requirements(packages, release)} for release in (1, 2))
        return create_project(bench, index, f"{count} packages moved", [content | before, after], errors=count)

    _grow(bench, create, bench.size((4, 40), (2, 20)), _MOST_FOR_TEN_TIMES)
