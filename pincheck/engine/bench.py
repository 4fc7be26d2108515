"""Checks one project many times, with other pins or other files, and opens each source once."""

from collections.abc import Mapping
from pathlib import Path

from msgspec.structs import replace

from pincheck.engine.adoption import policy
from pincheck.engine.gate import Terms, adopt
from pincheck.engine.run import Progress, check
from pincheck.engine.workspace import Workspace
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options
from pincheck.model.pin import Pin
from pincheck.model.report import Report
from pincheck.settings import load, locate
from pincheck.settings.saving import save_all
from pincheck.sources.memory import MemoryTree


class Bench:
    def __init__(self, path: Path, options: Options, terms: Terms, progress: Progress) -> None:
        self.place, self.options, self.progress, self._terms = locate(path), options, progress, terms
        settings = load(self.place.root)
        policy.validate(settings)
        self.workspace = Workspace(self.place.root, settings, options)

    def report(self, files: Mapping[str, bytes], pin: Pin | None = None) -> Report:
        """As the gate would give it, with these files in place of the working ones, and as if `pin` were the pin."""
        options = replace(self.options, pins=(pin,)) if pin else self.options
        workspace = self.workspace.varied(options, self.tree(files))
        return adopt(check(workspace, self.progress), self.place, workspace.settings, options, self._terms)

    def tree(self, files: Mapping[str, bytes]) -> MemoryTree:
        return MemoryTree(files, self.workspace.tree)

    def write(self, files: Mapping[str, bytes]) -> None:
        root = self.place.root
        for path in files:
            if (root / path).read_bytes() != self.workspace.tree.read(path):
                raise NoVerdictError(f"{path} was edited while pincheck ran. Nothing was changed; run it again.")
        save_all({root / path: data for path, data in files.items()})
