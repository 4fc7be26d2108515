"""Patches, applied by git to an index of its own, so that no file is written under a name that a patch chose."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pincheck.git import bare, command
from pincheck.git.command import GitError, to_bytes, to_text
from pincheck.git.objects import Pipe
from pincheck.model.errors import NoVerdictError
from pincheck.model.text import encoding_of
from pincheck.model.tree import Tree


def apply(patches: Mapping[str, bytes], tree: Tree, prefix: str, kinds: tuple[str, ...]) -> dict[str, bytes | None]:
    """The files of these kinds that the patches change, in order. None is a removal. The tree is rooted at `prefix`."""
    folder = bare.create("")
    steps = []
    for name, data in patches.items():
        if text := data.decode(encoding_of(data), "surrogateescape").replace("\r\n", "\n").lstrip():
            strip, named = _touched(folder, name, text, tree, prefix)
            steps.append((name, text, strip, [p for p in named if p.startswith(prefix) and p.endswith(kinds)]))
    touched = sorted({path[len(prefix) :] for *_, paths in steps for path in paths})
    present = [path for path in touched if path in tree.paths()]
    tree.prefetch(present)
    _stage(folder, {prefix + path: tree.read(path).replace(b"\r\n", b"\n") for path in present})
    for name, text, strip, paths in steps:
        only = ["--include=" + "".join(f"\\{c}" if c in "*?[\\" else c for c in path) for path in paths]
        try:
            if only:
                options = ("--cached", strip, "-C1", "--ignore-whitespace", "--whitespace=nowarn", *only)
                command.run(folder, "apply", *options, feed=text)
        except GitError as error:
            raise _refused(name, error.reason) from None
    pipe = Pipe(folder)
    return {path: pipe.read(f":0:{prefix}{path}", path) for path in touched}


def _touched(folder: Path, name: str, text: str, tree: Tree, prefix: str) -> tuple[str, set[str]]:
    """How many folders to strip from the patch's paths, which tools differ on, and the paths then."""
    found = []
    for strip in ("-p1", "-p0", "-p2"):
        with suppress(GitError):
            # Of a renamed file, only the reversed patch shows the old name.
            rows = "".join(command.run(folder, "apply", "--numstat", "-z", strip, *r, feed=text) for r in ((), ("-R",)))
            paths = {row.split("\t", 2)[-1] for row in rows.split("\0") if row}
            if any(path.removeprefix(prefix) in tree.paths() for path in paths if path.startswith(prefix)):
                return strip, paths
            found.append((strip, paths))
    if not found:
        raise _refused(name, "it is no unified diff")
    return found[0]


def _stage(folder: Path, files: Mapping[str, bytes]) -> None:
    script = ["commit refs/heads/base\ncommitter pincheck <> 0 +0000\ndata 0\n"]
    for path, data in files.items():
        quoted = "".join(f"\\{byte:03o}" for byte in to_bytes(path))
        script.append(f'M 100644 inline "{quoted}"\ndata {len(data)}\n{to_text(data)}\n')
    command.run(folder, "fast-import", "--quiet", feed="".join(script))
    command.run(folder, "read-tree", "refs/heads/base")


def _refused(name: str, reason: str) -> NoVerdictError:
    return NoVerdictError(f"the patch {name} does not apply: {reason}. Bring it up to this revision.")
