"""Divides a tree into projects, and gives each its files."""

import posixpath
from collections import defaultdict
from fnmatch import fnmatchcase

from msgspec.structs import replace

from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.pins.combine import combine
from pincheck.pins.declared import declared_sources
from pincheck.pins.gather import Source, gather
from pincheck.pins.layout import NAMED_FORMS, USUAL_FILES, group_of, home_of, is_constraints, upwards
from pincheck.pins.project import Project
from pincheck.pins.reader import Reader


def read_projects(reader: Reader, forms: dict[str, str], homes: list[str], settings: Settings) -> tuple[Project, ...]:
    names = {"": ""}
    for path, form in forms.items():
        if posixpath.basename(path) in NAMED_FORMS:
            manifest, root = reader.manifest(path, form), posixpath.dirname(path)
            if manifest.is_project or manifest.members or (manifest.problems and not manifest.is_lock):
                names[root] = names.get(root) or manifest.name
    roots = {*names, *homes}
    files: dict[str, dict[str, str]] = defaultdict(dict)
    for path, form in forms.items():
        home = posixpath.dirname(path) if posixpath.basename(path) in NAMED_FORMS else home_of(path)
        files[next(folder for folder in upwards(home) if folder in roots)][path] = form

    projects: dict[str, Project] = {}
    sources: dict[str, list[Source]] = {}
    for root in sorted(roots):
        looking = Reader(reader.tree)
        own = _sources(looking, root, files[root]) + declared_sources(looking, settings, root)
        reader.digests |= looking.digests
        is_silent = not any(source.manifest.pins or source.manifest.problems for source in own)
        if root not in names and is_silent:
            continue
        sources[root] = own
        around = [projects[folder] for folder in upwards(root) if folder in projects]
        workspace = next((each for each in around if _is_member(root, each.root, sources[each.root])), None)
        # A package that requires nothing runs in the environment around it.
        is_guest = is_silent and names.get(root) and not workspace and not any(s.manifest.is_lock for s in own)
        outer = around[0] if around and (root not in names or is_guest) else None
        project = Project(
            root,
            names.get(root, ""),
            files=tuple(
                sorted(
                    {
                        *looking.digests,
                        *(posixpath.join(root, name) for name in USUAL_FILES),
                        *(path for each in (workspace, outer) if each for path in each.files),
                    }
                )
            ),
            problems=tuple(dict.fromkeys(problem for source in own for problem in source.manifest.problems)),
            notes=tuple(dict.fromkeys(note for source in own for note in source.manifest.notes)),
        )
        shared = [s for s in sources[workspace.root] if s.path.endswith((".toml", ".lock"))] if workspace else []
        project = combine(project, own, shared, outer)
        projects[root] = replace(project, pins=_with_siblings(project.pins, names))
    return _with_borrowed_pins(tuple(projects.values()), set(names))


def _sources(reader: Reader, root: str, forms: dict[str, str]) -> list[Source]:
    sources: list[Source] = []
    taken: set[str] = set()
    for path, form in sorted(forms.items(), key=lambda item: is_constraints(item[0])):
        if path in taken:
            continue
        by_name = form in ("requirements", "conda", "pylock")
        source = gather(reader, path, form, group_of(path, root) if by_name else ())
        manifest = source.manifest
        # A file that a manifest names is read with the extras that the manifest gives it.
        taken |= {name for name in source.included if not by_name or is_constraints(name)}
        if form == "requirements" and len(manifest.problems) > max(2, len(manifest.pins)) and group_of(path, root):
            note = f"{path}: not read, because most of its lines are not requirements"
            source = Source(path, replace(manifest, pins=[], problems=[], notes=[note]))
        elif form == "requirements" and is_constraints(path):
            exact = [pin for pin in manifest.pins if pin.kind != "range"]
            source = Source(path, replace(manifest, pins=exact, is_lock=True))
        sources.append(source)
    return sources


def _is_member(root: str, workspace: str, sources: list[Source]) -> bool:
    parts = root[len(workspace) :].strip("/").split("/")

    def matches(pattern: str) -> bool:
        wanted = posixpath.normpath(pattern).split("/")
        if "**" in wanted:
            return fnmatchcase("/".join(parts), "/".join(wanted).replace("**/", "*"))
        return len(wanted) == len(parts) and all(map(fnmatchcase, parts, wanted))

    patterns = [pattern for source in sources for pattern in source.manifest.members]
    return any(map(matches, patterns)) and not any(matches(p[1:]) for p in patterns if p.startswith("!"))


def _with_siblings(pins: tuple[Pin, ...], names: dict[str, str]) -> tuple[Pin, ...]:
    """Give a workspace's package its folder, and a folder its package."""
    roots = {name: root or "." for root, name in names.items()}
    placed = []
    for pin in pins:
        if pin.kind == "path" and not pin.url:
            pin = replace(pin, url=roots.get(pin.package, ""))
        elif pin.kind == "path" and pin.unnamed and (name := names.get("" if pin.url == "." else pin.url)):
            pin = replace(pin, package=name, unnamed=False)
        if pin.kind != "path" or pin.url:
            placed.append(pin)
    return tuple(placed)


def _with_borrowed_pins(projects: tuple[Project, ...], packages: set[str]) -> tuple[Project, ...]:
    """Where a repository's one package sits in a folder, the tests and scripts beside it share its pins."""
    top, *inner = projects
    inner = [project for project in inner if project.root in packages]
    if top.pins or top.name or len(inner) != 1:
        return projects
    files = tuple(sorted({*top.files, *inner[0].files}))
    return replace(top, pins=inner[0].pins, declared=inner[0].declared, files=files), *projects[1:]
