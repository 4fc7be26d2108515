"""`pyproject.toml`: the standard tables, and dependencies that build back ends read from other files."""

from pincheck.pins.data import Table, items, load_toml, string, strings, table
from pincheck.pins.formats import pixi, poetry, uv
from pincheck.pins.formats.requirements import read_lines
from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.settings.names import normalised


def parse(document: Document, draft: Draft) -> None:
    data = load_toml(document)
    project, tool = table(data, "project"), table(data, "tool")
    if project:
        draft.name(project.get("name"))
    for requirement in items(project.get("dependencies")):
        draft.require(requirement)
    for extra, requirements in table(project, "optional-dependencies").items():
        for requirement in items(requirements):
            draft.require(requirement, (extra,))
    _groups(table(data, "dependency-groups"), draft)
    _setuptools(table(tool, "setuptools", "dynamic"), draft)
    _hatch(table(tool, "hatch"), draft)
    for name, lines in table(tool, "pdm", "dev-dependencies").items():
        read_lines(strings(lines), draft, (name,))
    for name, revision in table(tool, "pdm", "resolution", "overrides").items():
        if isinstance(revision, str):
            draft.require(poetry.as_requirement(name, revision), into=draft.manifest.overrides)
    uv.read_settings(table(tool, "uv"), draft)
    poetry.read_settings(table(tool, "poetry"), draft)
    pixi.read_settings(table(tool, "pixi"), draft)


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
