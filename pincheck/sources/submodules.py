"""A commit with the submodules that lie inside its packages, as an installer would check it out."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from pincheck.git import Remote, command
from pincheck.git.remote import is_local
from pincheck.model.errors import NoVerdictError
from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.sources.commit import CommitTree

_DEPTH = 4


def with_submodules(tree: CommitTree, remote: Remote, inner: Mapping[str, str], depth: int = 0) -> Tree:
    """`inner` gives the commit of each submodule to bring in, by its path."""
    if not inner:
        return tree
    if depth >= _DEPTH:
        raise NoVerdictError(f"{remote.name} is past the limit of {_DEPTH} levels of submodules. Use a release of it.")
    addresses = _addresses(CommitTree(tree.repository, tree.sha))
    mounts = {}
    for path, sha in inner.items():
        if url := addresses.get(tree.prefix + path):  # Git passes over a submodule that has no address.
            if is_local(url) and not url.startswith(("./", "../")) and not is_local(remote.name):
                raise NoVerdictError(
                    f"the submodule {path} of {remote.name} names a path on this machine. Do not trust it."
                )
            other = remote.beside(url)
            commit = CommitTree(other, sha, folder_links=True)
            mounts[f"{path}/"] = with_submodules(commit, other, commit.submodules(), depth + 1)
    return _Mounted(tree, mounts)


def _addresses(top: Tree) -> dict[str, str]:
    text = decode(top.read(".gitmodules")) if ".gitmodules" in top.paths() else ""
    rows = command.run(Path(Path.cwd().anchor), "config", "--file=-", "--no-includes", "-z", "--list", feed=text)
    settings = dict(row.partition("\n")[::2] for row in rows.split("\0") if row)
    return {path: settings.get(f"{key[:-4]}url", "") for key, path in settings.items() if key.endswith(".path")}


class _Mounted:
    def __init__(self, tree: Tree, mounts: Mapping[str, Tree]) -> None:
        self.key = f"{tree.key}:with-submodules"
        self._trees = {**mounts, "": tree}

    def paths(self) -> Collection[str]:
        return self

    def __contains__(self, path: object) -> bool:
        tree, inner = self._find(str(path))
        return inner in tree.paths()

    def __iter__(self) -> Iterator[str]:
        return (place + path for place, tree in self._trees.items() for path in tree.paths())

    def __len__(self) -> int:
        return sum(len(tree.paths()) for tree in self._trees.values())

    def read(self, path: str) -> bytes:
        tree, inner = self._find(path)
        return tree.read(inner)

    def digest(self, path: str) -> str:
        tree, inner = self._find(path)
        return tree.digest(inner)

    def prefetch(self, paths: Iterable[str]) -> None:
        found = [self._find(path) for path in paths]
        for tree in self._trees.values():
            tree.prefetch(inner for owner, inner in found if owner is tree)

    def submodules(self) -> dict[str, str]:
        return {path: sha for path, sha in self._trees[""].submodules().items() if f"{path}/" not in self._trees}

    def _find(self, path: str) -> tuple[Tree, str]:
        return next((tree, path[len(place) :]) for place, tree in self._trees.items() if path.startswith(place))
