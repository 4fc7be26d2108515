"""Finds the imports of an extra's packages that run whenever the project itself is imported."""

from collections.abc import Iterator, Sequence

from pincheck.engine.code import Code
from pincheck.engine.lineup import Lineup
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.python.nodes import Import


def unguarded_imports(code: Code, lineup: Lineup, pins: Sequence[Pin]) -> Iterator[Finding]:
    required = [pin for pin in pins if not pin.extras]
    # Only a manifest's extras are left out by an install. A requirements file is installed by those who need it.
    optional = {
        p.package: p for p in pins if p.span and p.span.path.endswith((".toml", ".cfg", ".py")) and not p.indirect
    }
    optional = {
        package: pin for package, pin in optional.items() if all(package != other.package for other in required)
    }
    for top in code.installed if optional else ():
        for path, node in _loaded_with(code, top):
            name = node.module.partition(".")[0]
            owners = (
                [owner.package for owner in lineup.owners(name)] if name in code.imported and not node.level else []
            )
            if (
                owners
                and all(owner in optional for owner in owners)
                and not _is_brought_in(owners[0], required, lineup)
            ):
                from pincheck.checks import extra_unguarded

                yield extra_unguarded.check(code.provider.file(path), node, optional[owners[0]], top)


def _loaded_with(code: Code, top: str) -> Iterator[tuple[str, Import]]:
    """The imports that stand at the top level of each module that importing a package loads."""
    folder, paths = code.provider.roots[top][0], code.tree.paths()
    pending = [f"{folder}/__init__.py"]
    seen = set(pending)
    while pending:
        path = pending.pop()
        is_sound = path in code.sketches and code.sketches[path].imports and not code.sketches[path].problem
        for node in code.provider.file(path).outline.statements if is_sound else ():
            if not isinstance(node, Import):
                continue
            yield path, node
            parts = list(filter(None, [*node.module.split("."), node.name]))
            base = path.split("/")[: -node.level] if node.level else folder.split("/")[:-1]
            for count in range(1, len(parts) + 1) if node.level or parts[0] == top else ():
                stem = "/".join(base + parts[:count])
                more = {f"{stem}.py", f"{stem}/__init__.py"}.difference(seen)
                pending += sorted(each for each in more if each in paths)
                seen |= more


def _is_brought_in(package: str, required: Sequence[Pin], lineup: Lineup) -> bool:
    """Whether a plain dependency needs it too."""
    from pincheck.engine.shelf import Opened
    from pincheck.pins.requirement import read_requirement
    from pincheck.sources.metadata import requirements

    lineup.shelf.attempt_all(lineup.revisions[pin.package] for pin in required)
    opened = (lineup.shelf.attempt(lineup.revisions[pin.package]) for pin in required)
    texts = (text for each in opened if isinstance(each, Opened) for text in requirements(each.provider.tree))
    return any(
        "extra" not in text and read_requirement(text.partition(";")[0].partition("@")[0]).package == package
        for text in texts
    )
