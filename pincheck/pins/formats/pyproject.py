"""`pyproject.toml`: the standard tables, and dependencies that build back ends read from other files."""

from pincheck.pins.data import Table, items, load_toml, string, strings, table
from pincheck.pins.formats import pdm, pixi, poetry, uv
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.settings.names import normalised


def parse(document: Document, draft: Draft) -> None:
    data = load_toml(document)
    project, tool = table(data, "project"), table(data, "tool")
    if project:
        draft.name(project.get("name"))
    _required(project.get("dependencies"), table(project, "optional-dependencies"), draft)
    _groups(table(data, "dependency-groups"), draft)
    _setuptools(table(tool, "setuptools", "dynamic"), draft)
    _hatch(table(tool, "hatch"), draft)
    _flit(table(tool, "flit", "metadata"), draft)
    pdm.read_settings(table(tool, "pdm"), draft)
    uv.read_settings(table(tool, "uv"), draft)
    poetry.read_settings(table(tool, "poetry"), draft)
    pixi.read_settings(table(tool, "pixi"), draft)


def _required(always: object, extras: Table, draft: Draft) -> None:
    for requirement in items(always):
        draft.require(requirement)
    for extra, requirements in extras.items():
        for requirement in items(requirements):
            draft.require(requirement, (extra,))


def _flit(metadata: Table, draft: Draft) -> None:
    if metadata:
        draft.name(string(metadata, "dist-name", "module"))
        _required(metadata.get("requires"), table(metadata, "requires-extra"), draft)


def _groups(groups: Table, draft: Draft) -> None:
    for name, entries in groups.items():
        for entry in items(entries):
            if included := string(entry, "include-group"):
                draft.manifest.implied.append((normalised(name), normalised(included)))
            else:
                draft.require(entry, (name,))


def _setuptools(dynamic: Table, draft: Draft) -> None:
    for path in strings(table(dynamic, "dependencies").get("file")):
        draft.include(path)
    for extra, entry in table(dynamic, "optional-dependencies").items():
        for path in strings(table(entry).get("file")):
            draft.include(path, (extra,))


def _hatch(hatch: Table, draft: Draft) -> None:
    hook = table(hatch, "metadata", "hooks", "requirements_txt")
    for path in strings(hook.get("files", hook.get("filename"))):
        draft.include(path)
    for extra, paths in table(hook, "optional-dependencies").items():
        for path in strings(paths):
            draft.include(path, (extra,))
    for name, environment in table(hatch, "envs").items():
        draft.manifest.unlocked.append(normalised(name))
        for key in ("dependencies", "extra-dependencies"):
            for requirement in strings(table(environment).get(key)):
                # Braces are filled in from Hatch's matrix or the environment.
                if "{" not in requirement.replace("{root:uri}", ""):
                    draft.require(requirement, (name,))
