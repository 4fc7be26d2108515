"""Files in memory, alone or laid over another tree."""

from collections.abc import Collection, Iterable, Mapping

from pincheck import cache
from pincheck.git.objects import blob_id
from pincheck.model.errors import NoVerdictError
from pincheck.model.tree import Tree


class MemoryTree:
    def __init__(self, files: Mapping[str, bytes | str | None], under: Tree | None = None) -> None:
        """None removes a file of the tree underneath."""
        self._removed = {path for path, data in files.items() if data is None}
        self._files = {
            p: data.encode() if isinstance(data, str) else data for p, data in files.items() if data is not None
        }
        self._under = under
        self._paths: Collection[str] | None = None
        self._key: str | None = None

    @property
    def key(self) -> str | None:
        base = self._under.key if self._under else ""
        if self._key is None and base is not None:
            content = [(path, self.digest(path)) for path in sorted(self._files)]
            self._key = f"memory:{cache.digest(ascii((base, content, sorted(self._removed))).encode())}"
        return self._key

    def paths(self) -> Collection[str]:
        if self._paths is None:
            kept = [path for path in self._under.paths() if path not in self._removed] if self._under else []
            self._paths = dict.fromkeys([*kept, *self._files]).keys()
        return self._paths

    def read(self, path: str) -> bytes:
        if path in self._files:
            return self._files[path]
        if self._under is None or path in self._removed:
            raise NoVerdictError(f"there is no file {path}. Check the path.")
        return self._under.read(path)

    def digest(self, path: str) -> str:
        return self._under.digest(path) if self._under and path not in self._files else blob_id(self.read(path))

    def prefetch(self, paths: Iterable[str]) -> None:
        if self._under:
            self._under.prefetch(path for path in paths if path not in self._files)

    def submodules(self) -> dict[str, str]:
        return self._under.submodules() if self._under else {}
