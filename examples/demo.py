"""Move a pin past a commit that swaps two parameters, first by hand and then with `pincheck bump`.

Usage: python examples/demo.py [FOLDER]

With FOLDER, which must not exist yet, the two repositories stay there for you to try things in.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
MANIFEST = """\
[project]
name = "caller"
version = "1.0"
requires-python = ">=3.10"

[project.optional-dependencies]
sdma = ["copy-engine @ git+{url}@{revision}"]
"""
# Nothing of the user's git setup applies, so no hook runs and the hashes are those in the README.
GIT_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{
        f"GIT_{role}_{name}": value
        for role in ("AUTHOR", "COMMITTER")
        for name, value in (("NAME", "Demo"), ("EMAIL", "demo@example.org"), ("DATE", "2026-01-01T00:00:00Z"))
    },
}


def git(repository: Path, *arguments: str, feed: str = "") -> str:
    output = subprocess.check_output(["git", *arguments], cwd=repository, env=GIT_ENVIRONMENT, input=feed.encode())
    return output.decode().strip()


def commit(repository: Path, message: str) -> str:
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", message]):
        git(repository, *command)
    return git(repository, "rev-parse", "HEAD")


def edit(file: Path, old: str, new: str) -> None:
    file.write_bytes(file.read_bytes().replace(old.encode(), new.encode()))


def pin(project: Path, upstream: Path, revision: str) -> None:
    (project / "pyproject.toml").write_text(MANIFEST.format(url=upstream.as_uri(), revision=revision))


def create(folder: Path) -> tuple[Path, Path, str]:
    """The caller, committed at the old pin; the upstream; and the upstream's commit that swaps the parameters."""
    project, upstream = folder / "caller", folder / "upstream"
    for copy in (project, upstream):
        shutil.copytree(HERE / copy.name, copy, ignore=shutil.ignore_patterns("__pycache__"))
    pin(project, upstream, commit(upstream, "Add put() and wait()"))
    commit(project, "Send through the copy engine")
    edit(upstream / "python/core.cpp", "uintptr_t src, uintptr_t dst", "uintptr_t dst, uintptr_t src")
    edit(upstream / "python/core.cpp", '"src"_a, "dst"_a', '"dst"_a, "src"_a')
    return project, upstream, commit(upstream, "Take dst before src, as memcpy does")


def step(project: Path, story: str, expected: int, *words: str) -> None:
    print(f"\n# {story}\n$", "pincheck", *words, flush=True)
    environment = os.environ | {"PINCHECK_CACHE_DIR": str(project.parent / "cache")}
    status = subprocess.run([sys.executable, "-m", "pincheck", *words], cwd=project, env=environment).returncode
    if status != expected:
        sys.exit(f"pincheck exited with {status}, and should have exited with {expected}.")
    print(f"(exit status {status})")


def play(folder: Path) -> None:
    project, upstream, swapped = create(folder)
    step(project, "1. The caller was written for put(channel, src, dst, size), and pins that.", 0)
    pin(project, upstream, swapped)
    step(project, "2. The pin is moved by hand, to put(channel, dst, src, size). The call still runs.", 1)
    git(project, "checkout", "-q", "pyproject.toml")
    step(project, "3. That edit is taken back. Upstream, which commit breaks the caller?", 0, "bisect", "copy-engine")
    step(project, "4. One command moves the pin and ports the caller.", 0, "bump", "copy-engine")
    print("\n$ git diff link.py", *git(project, "diff", "--unified=0", "link.py").splitlines()[-2:], sep="\n")


if __name__ == "__main__":
    if sys.argv[1:] and (sys.argv[1].startswith("-") or Path(sys.argv[1]).exists()):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        play(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve())
