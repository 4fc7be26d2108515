"""Which project a path belongs to."""

from itertools import takewhile
from pathlib import Path

from msgspec import Struct

from pincheck.model.errors import NoVerdictError

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "Pipfile")
# These also lie in `docs/` and `tests/`, so they mark a project only where no manifest does.
_LISTS = ("requirements.txt", "requirements.in", "environment.yml", "environment.yaml")


class Place(Struct, frozen=True):
    root: Path
    part: str = ""
    """The folder or file that was asked for, relative to the root. Empty for the whole project."""
    folder: str = ""
    """The root's path in its git repository, ending in `/`, or empty."""

    def holds(self, path: str) -> bool:
        return not self.part or f"{path}/".startswith(f"{self.part}/")


def locate(path: Path) -> Place:
    if not path.exists():
        raise NoVerdictError(f"{path}: no such file or folder. Give a project's folder, or a path inside one.")
    path = path.resolve()
    folders = [path, *path.parents] if path.is_dir() else list(path.parents)
    below_git = len(list(takewhile(lambda folder: not (folder / ".git").exists(), folders)))
    repository = folders[below_git] if below_git < len(folders) else None
    marked = (
        folder
        for names in (_MANIFESTS, _LISTS)
        for folder in folders[: below_git + 1]
        if any(_marks_a_project(folder / name) for name in names)
    )
    root = next(marked, repository or folders[0])
    above = root.relative_to(repository or root).parts
    return Place(root, "/".join(path.relative_to(root).parts), "".join(f"{name}/" for name in above))


def _marks_a_project(file: Path) -> bool:
    # Inside a package, `setup.py` is an ordinary module.
    return file.is_file() and not (file.name == "setup.py" and file.with_name("__init__.py").exists())
