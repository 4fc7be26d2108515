"""Time `pincheck bisect` over a long upstream history, with an empty cache and then a full one.

Usage: python -m benchmarks.bisection [COMMITS]

One commit in ten changes the module that the caller uses. The parameters are swapped at 30% of the way, swapped back
at 45%, and swapped for good at 70%. The upstream is a repository on this machine, so no time goes to the network.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from examples.demo import commit, git

MODULES = 40
LIMIT_SECONDS = 5


def files_of(number: int, total: int) -> dict[str, str]:
    is_swapped = 0.3 <= number / total < 0.45 or number / total >= 0.7
    filler = "".join(f"def step_{each}(value, by={number}):\n    return value + by\n" for each in range(50))
    core = {"dep/core.py": f"def put({'dst, src' if is_swapped else 'src, dst'}):\n    return src, dst\n{filler}"}
    if number:
        return core if number % 10 == 0 else {f"dep/part_{number % MODULES}.py": filler}
    parts = {f"dep/part_{each}.py": filler for each in range(MODULES)}
    return core | parts | {"dep/__init__.py": "", "pyproject.toml": '[project]\nname = "dep"\nversion = "1"\n'}


def create_upstream(folder: Path, total: int) -> list[str]:
    stream = []
    for number in range(total + 1):
        stream.append(f"commit refs/heads/main\ncommitter Demo <demo@example.org> {number + 1} +0000\ndata 6\nChange\n")
        stream += [f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files_of(number, total).items()]
    folder.mkdir()
    git(folder, "init", "-q", "--bare", "--initial-branch=main")
    git(folder, "config", "uploadpack.allowFilter", "true")  # As code hosts do.
    git(folder, "fast-import", "--quiet", feed="".join(stream))
    return git(folder, "rev-list", "--reverse", "main").split()


def measure(folder: Path, total: int) -> float:
    upstream, project = folder / "upstream", folder / "project"
    commits = create_upstream(upstream, total)
    project.mkdir()
    (project / "requirements.txt").write_text(f"dep @ git+{upstream.as_uri()}@{commits[0]}\n")
    (project / "app.py").write_text("from dep import core\n\n\ndef send(a, b):\n    core.put(a, b)\n")
    commit(project, "Send")
    first_bad = next(number for number in range(0, total + 1, 10) if number / total >= 0.7)
    times = []
    for cache in ("empty", "full"):
        started = time.perf_counter()
        output = subprocess.check_output(
            [sys.executable, "-m", "pincheck", "bisect", "dep", "--format", "json"],
            cwd=project,
            env=os.environ | {"PINCHECK_CACHE_DIR": str(folder / "cache")},
        )
        times.append(time.perf_counter() - started)
        found = json.loads(output)
        if (found["last_good"], found["first_bad"]) != (commits[first_bad - 1], commits[first_bad]):
            sys.exit(f"bisect gave {found['first_bad']}, and should have given {commits[first_bad]}.")
        print(f"{total:,} commits, {len(found['checked'])} checked, {cache} cache: {times[-1]:.2f} s")
    return max(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        sys.exit(measure(Path(scratch).resolve(), int(sys.argv[1]) if sys.argv[1:] else 2_000) > LIMIT_SECONDS)
