"""Checks cut and mangled cases, and saves each that crashes the lowering or the evaluator, or is slow.

Run it from the repository's root: python -m fuzz.python [--seconds N] [--seed N]
"""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import suppress
from pathlib import Path

from pincheck.model.errors import NoVerdictError
from tests.support.cases import PATHS, read_case, run_case
from tests.support.shapes import SHAPES

SLOW_SECONDS = 5
SEEDS = [read_case(path) for path in PATHS]
TEXTS = [text for files in SEEDS for path, text in files.items() if path.endswith((".py", ".pyi"))]
LINES = [line for text in TEXTS for line in text.splitlines(keepends=True)]
WORDS = sorted({word for text in TEXTS for word in re.findall(r"\w+|\W", text)})
WORDS += ["\0", "\f", "\\\n", "\ufeff", "²", "é", "9" * 5000, "'\\N{", "f'{", "0x", "1e999", "**", "[]", "{}", "()"]
WORDS += ["lambda: ", " if x else ", " for x in ", "yield ", "await ", "del ", "nonlocal ", " * 9999", " ** 99"]
EXPRESSIONS = sorted({found for line in LINES for found in re.findall(r"\b[a-zA-Z_][\w.]*(?:\([^()]*\))?", line)})


def cut(text: str, chance: random.Random) -> str:
    """Mostly no longer Python."""
    pieces = re.findall(chance.choice((r"\w+|\W", r".*\n|.+")), text) or [""]
    at = chance.randrange(len(pieces))
    end = at + chance.choice((0, 1, 1, 3, len(pieces)))
    choices = [], [chance.choice(WORDS)], [chance.choice(LINES)], pieces[at:end] * 2
    pieces[at:end] = pieces[at : at + 2] * 2000 if chance.random() < 0.005 else chance.choice(choices)
    return "".join(pieces)[:200_000]


def crossed(text: str, chance: random.Random) -> str:
    """Mostly still Python, with one name in the place of another, which makes cycles and ill-typed values."""
    names = list(re.finditer(r"\b[a-zA-Z_]\w*", re.sub(r"#.*", lambda found: " " * len(found[0]), text)))
    names = [name for name in names if name[0] not in ("def", "class", "import", "from", "return", "if", "in", "as")]
    if not names:
        return text
    start, end = chance.choice(names).span()
    other = chance.choice(EXPRESSIONS) if chance.random() < 0.3 else chance.choice(names)[0]
    return text[:start] + other + text[end:]


def mutated(chance: random.Random) -> dict[str, str]:
    is_shape = chance.random() < 0.1
    files = chance.choice(list(SHAPES.values()))(chance.choice((2, 9, 60))) if is_shape else dict(chance.choice(SEEDS))
    for _ in range(chance.choice((1, 2, 4, 8, 16))):
        path = chance.choice([path for path in files if path.endswith((".py", ".pyi"))])
        files[path] = chance.choice((cut, crossed, crossed, crossed))(files[path], chance)
    return files


def too_slow(*_: object) -> None:
    raise TimeoutError


def fault_of(files: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PINCHECK_CACHE_DIR"] = str(Path(folder, "cache"))
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            with suppress(NoVerdictError):
                run_case(Path(folder), files)
        except TimeoutError:
            return "slow"
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            return f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, folder = random.Random(arguments.seed), Path(tempfile.mkdtemp(prefix="fuzz-python-"))
    signal.signal(signal.SIGVTALRM, too_slow)
    faults: Counter[str] = Counter()
    runs, end = 0, time.monotonic() + arguments.seconds
    while time.monotonic() < end:
        files = mutated(chance)
        runs += 1
        if fault := fault_of(files):
            faults[fault] += 1
            if faults[fault] <= 3:
                case = "".join(f"--- {path}\n{text}\n" for path, text in files.items())
                (file := folder / f"{fault}-{faults[fault]}.txt").write_text(case, "utf-8")
                print(file, flush=True)
    print(f"{runs} inputs in {time.process_time():.0f} s of processor time, {faults.total()} faults")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
