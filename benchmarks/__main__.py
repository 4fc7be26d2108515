"""Time pincheck as whole processes, beside installing the pins with uv and running ty or pyrefly.

Exit status: 0 if every bound holds, 1 if one does not, 2 if a run went wrong.
"""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

import pincheck
from benchmarks import entrances, released, scaling
from benchmarks.timing import Bench, BenchmarkError

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        *(released.projects, released.large, released.deep, released.update, released.compiled),
        *(scaling.files, scaling.pins, scaling.commits, scaling.moves, scaling.lock),
        *(entrances.startup, entrances.commands, entrances.library, entrances.plugin),
    )
}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="benchmarks:\n" + "\n".join(f"  {name:<9} {each.__doc__}" for name, each in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="the benchmarks to run (default: all)")
    parser.add_argument("--quick", action="store_true", help="small inputs, one round and no bounds, to see it work")
    parser.add_argument("--rounds", type=int, metavar="N", help="timed rounds, after the one for memory (default: 3)")
    about = "lists of pins for projects, large and deep, in place of those in benchmarks/projects"
    parser.add_argument("--lists", nargs="+", type=Path, default=[], metavar="FILE", help=about)
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}. Choose from: {', '.join(BENCHMARKS)}")
    if missing := [path for path in arguments.lists if not path.is_file()]:
        parser.error(f"{missing[0]} is not a file")
    if arguments.rounds is None:
        arguments.rounds = 0 if arguments.quick else 3
    if arguments.rounds < 0:
        parser.error("--rounds cannot be negative")
    return arguments


def main() -> int:
    arguments, status = _arguments(), 0
    # As an install would. Under PYTHONDONTWRITEBYTECODE, every timed run would otherwise compile pincheck again.
    compileall.compile_dir(Path(pincheck.__file__).parent, quiet=1)
    for name in arguments.names or BENCHMARKS:
        print(f"\n== {name}: {BENCHMARKS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            bench = Bench(Path(scratch).resolve(), arguments.quick, arguments.rounds, arguments.lists)
            try:
                BENCHMARKS[name](bench)
            except BenchmarkError as error:
                print(f"{name} went wrong: {error}", file=sys.stderr, flush=True)
                status = 2
        status = max(status, int(bool(bench.shortfalls)))
    return status


if __name__ == "__main__":
    sys.exit(main())
