"""Feeds cut and mangled source to the readers of compiled code, and saves each input that crashes one or is slow.

Run it from the repository's root: python -m fuzz.bindings [--seconds N] [--seed N] [--source FOLDER MODULE] [READER...]
"""

import argparse
import faulthandler
import os
import random
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path

from pincheck.bindings.find import top_level_modules
from pincheck.sources.memory import MemoryTree
from tests.support.bindings import CASES, module_listing, read_case

SLOW_SECONDS = 3
STUCK_SECONDS = 120
READERS = sorted(folder.name for folder in CASES.iterdir())
ODD = [
    "\0",
    "\r",
    "\ufeff",
    "\\\n",
    "²",
    "é",
    "9" * 5000,
    "\\ud800",
    "/*",
    '"""',
    'R"(',
    "#if A\n",
    "#else\n",
    "#endif\n",
]


class UncachedTree(MemoryTree):
    key = None


def mutate(text, words, rng):
    pieces = re.findall(r"\w+|\s+|.", text, re.S)
    for _ in range(rng.choice([1, 1, 2, 3, 8])):
        start = rng.randrange(len(pieces) + 1)
        end = start + rng.choice([1, 1, 1, 2, 3, 5, 12, 60])
        change = rng.randrange(20)
        if change < 2:
            del pieces[start:]
        elif change < 7:
            del pieces[start:end]
        elif change < 13:
            pieces[start : start + rng.randrange(2)] = [rng.choice(words if change > 7 else ODD)]
        elif change < 16:
            names = [piece for piece in pieces if piece.isidentifier()] or ["a"]
            old, new = rng.choice(names), rng.choice(names)
            pieces = [new if piece == old else piece for piece in pieces]
        elif change < 19:
            at = rng.randrange(len(pieces) + 1)
            pieces[at:at] = pieces[start:end]
        else:
            pieces[start:start] = ["".join(pieces[start:end])[:200] * rng.choice([2, 40, 1500])]
    return "".join(pieces)


def read(reader, files, modules):
    tree = UncachedTree({path: text.encode("utf-8", "replace") for path, text in files.items()})
    top_level_modules(tree)
    return [module_listing(tree, module, reader) for module in modules]


def fuzz(reader, seeds, seconds, rng, output):
    words = sorted({word for files, _ in seeds for text in files.values() for word in re.findall(r"\w+|::|\S", text)})
    deadline, runs, seen = time.monotonic() + seconds, 0, set()
    while time.monotonic() < deadline:
        files, modules = rng.choice(seeds)
        (path,) = rng.choices(list(files), [len(text) ** 0.5 + 1 for text in files.values()])
        files = files | {path: mutate(files[path], words, rng)}
        runs, started, fault = runs + 1, time.process_time(), ""
        faulthandler.dump_traceback_later(STUCK_SECONDS)
        try:
            read(reader, files, modules)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
        if not fault and time.process_time() - started > SLOW_SECONDS:
            fault = f"slow on {path}, of {len(files[path])} characters"
        if fault and fault not in seen:
            seen.add(fault)
            saved = output / f"{reader}-{runs}.txt"
            sections = [f"--- {name}\n{text}\n" for name, text in files.items()] + [f"=== {m}\n" for m in modules]
            saved.write_bytes("".join(sections).encode("utf-8", "replace"))
            print(f"{saved}: {fault}", flush=True)
    faulthandler.cancel_dump_traceback_later()
    print(f"{reader}: {runs} inputs, {len(seen)} faults", flush=True)
    return len(seen)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", metavar="READER", help=", ".join(READERS))
    parser.add_argument("--seconds", type=float, default=600, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--source", nargs=2, action="append", default=[], metavar=("FOLDER", "MODULE"))
    options = parser.parse_args()
    output, faults = Path(tempfile.mkdtemp(prefix="fuzz-bindings-")), 0
    real = [
        (
            {
                p.relative_to(folder).as_posix(): p.read_text("utf-8", "replace")
                for p in Path(folder).rglob("*.*")
                if p.is_file()
            },
            [module],
        )
        for folder, module in options.source
    ]
    for reader in options.readers or READERS:
        seeds = [read_case(path) for path in sorted((CASES / reader).iterdir())]
        with tempfile.TemporaryDirectory() as cache:
            os.environ["PINCHECK_CACHE_DIR"] = cache
            faults += fuzz(reader, seeds + real, options.seconds, random.Random(options.seed), output)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
