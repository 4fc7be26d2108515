"""Feeds mutated samples to the parsers of pins, in turn, and saves each input that crashes one or is slow.

Run it from the repository's root: python -m fuzz.pins [--seconds N] [--seed N] [FORMAT...]
"""

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path
from unittest import mock

from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.pins import reader
from pincheck.pins.find import find_build_pins, find_copies, find_projects
from tests.pins.samples import SAMPLES, SHA, URL, SampleTree, fill

SLOW_SECONDS = 2
SEEDS = {name: (path, fill(text)) for name, (path, text, _) in SAMPLES.items()}
SEEDS["prose"] = "README.md", f"    pip install git+{URL}@{SHA}\n\n$ git clone {URL}\n$ cd engine\n$ git checkout v1\n"
WORDS = sorted({word for _, text in SEEDS.values() for word in re.findall(r"[\w-]+|\W", text)})
WORDS += [
    "\0",
    "\r",
    "\ufeff",
    "\ue000",
    "\ufffe",
    "\\ud800",
    "²",
    "٣",
    "9" * 5000,
    "${",
    "$(",
    "../",
    "[]",
    "{}",
    '""',
]
WORDS += ["1", "true", "None", "*", "&a ", "*a", "<<: ", "lambda: ", " if x else ", " for x in ", "file:", "||", "!="]
LINES = [line for _, text in SEEDS.values() for line in text.splitlines(keepends=True)]
MANIFEST = '[project]\nname = "caller"\ndependencies = ["tiny>=1", "engine @ git+<url>@main"]\n'


def mutated(text: str, chance: random.Random) -> str:
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        pattern = chance.choice((r"[\w-]+|\W", r"[\w-]+|\W", r'"[^"\n]*"|\w+|\W', r".*\n|.+"))
        pieces = re.findall(pattern, text) or [""]
        at = chance.randrange(len(pieces))
        end = at + chance.choice((0, 1, 1, 1, 3))
        choices = ([], [chance.choice(WORDS)], [chance.choice(LINES)], [chance.choice(pieces)], pieces[at:end] * 2)
        pieces[at:end] = pieces[at:end] * 3000 if chance.random() < 0.002 else chance.choice(choices)
        text = "".join(pieces)[:200_000]
    return text


def read(path: str, text: str) -> None:
    tree = SampleTree({"pyproject.toml": MANIFEST, path: text} if path.endswith(".lock") else {path: text})
    with suppress(NoVerdictError):
        project = find_projects(tree, Settings())[0]
        copies = [copy for _, copy in find_copies(tree, [Pin("engine", "git", SHA, URL)])]
        for pin in (*project.pins, *find_build_pins(tree, Settings()), *copies):
            assert pin.span and pin.span.path in tree.paths() and pin.span.line >= 1, pin
        assert all(re.match(r".+:\d+: ", problem) for problem in project.problems), project.problems


def fault_of(path: str, text: str) -> str:
    started = time.process_time()
    try:
        read(path, text)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
    finally:
        reader._remembered.clear()
    return "slow" if time.process_time() - started > SLOW_SECONDS else ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=list(SEEDS))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, folder = random.Random(arguments.seed), Path(tempfile.mkdtemp(prefix="fuzz-pins-"))
    faults: Counter[str] = Counter()
    runs, end = 0, time.monotonic() + arguments.seconds
    with mock.patch("pincheck.cache.store", lambda *_: None), mock.patch("pincheck.cache.load", lambda *_: None):
        while time.monotonic() < end:
            name = arguments.formats[runs % len(arguments.formats)]
            path, text = SEEDS[name][0], mutated(SEEDS[name][1], chance)
            runs += 1
            if fault := fault_of(path, text):
                faults[key := f"{name}-{fault}"] += 1
                if faults[key] <= 3:
                    (file := folder / f"{key}-{faults[key]}").write_bytes(text.encode())
                    print(file, flush=True)
    print(f"{runs} inputs in {time.process_time():.0f} s of processor time, {faults.total()} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
