"""`[tool.pincheck]`, read and checked."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec
from msgspec.structs import replace

from pincheck.model.errors import NoVerdictError
from pincheck.model.options import DeclaredPin, Override, Settings
from pincheck.model.text import decode
from pincheck.settings.names import normalised, suggestion
from pincheck.settings.python import lookup, python_of

MANIFEST = "pyproject.toml"


def load(root: Path) -> Settings:
    try:
        manifest = parse(decode((root / MANIFEST).read_bytes())) if (root / MANIFEST).exists() else {}
        settings = _convert(lookup(manifest, "tool", "pincheck"))
        python = settings.python or python_of(root, manifest)
    except OSError as error:
        raise NoVerdictError(f"{error.filename}: {error.strerror}. Make the file readable.") from error
    return replace(
        settings,
        python=".".join(python.split(".")[:2]),
        accepted={normalised(package): revision for package, revision in settings.accepted.items()},
        override=tuple(replace(table, packages=tuple(map(normalised, table.packages))) for table in settings.override),
    )


def parse(text: str) -> dict[str, Any]:
    import tomli

    try:
        return tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise NoVerdictError(f"{MANIFEST}: not valid TOML: {error}. Mend the file.") from error


def mistake(text: str) -> NoVerdictError:
    return NoVerdictError(f"{MANIFEST}: [tool.pincheck]: {text}")


def _convert(table: object) -> Settings:
    if table is None:
        return Settings()
    try:
        settings = msgspec.convert(table, Settings)
    except msgspec.ValidationError as error:
        raise mistake(_explain(str(error))) from error
    if settings.python and not re.fullmatch(r"3\.\d+(\.\d+)?", settings.python):
        raise mistake(f'`python` is "{settings.python}". Give a version such as "3.11".')
    if not 0 <= settings.min_checked <= 1:
        raise mistake(f"`min-checked` is {settings.min_checked:g}. Give a share from 0 to 1, such as 0.9.")
    # Windows rules know both separators, drives and roots, so they serve every system.
    baseline = PureWindowsPath(settings.baseline)
    if baseline.anchor or ".." in baseline.parts:
        raise mistake("`baseline` leaves the project. Give a path inside it, or use --baseline.")
    if any(not (table.packages or table.paths) for table in settings.override):
        raise mistake("an `override` names nothing. Give it `packages`, `paths` or both.")
    return settings


def _explain(complaint: str) -> str:
    cause, _, where = complaint.partition(" - at ")
    where = where.strip("`$.").removesuffix("[...]")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        tables: dict[str, type[msgspec.Struct]] = {"pin": DeclaredPin, "override": Override}
        known = tables.get(where.partition("[")[0], Settings).__struct_encode_fields__
        inside = f" in `{where}`" if where else ""
        return f"unknown setting `{unknown[1]}`{inside}. {suggestion(unknown[1], known)}"
    if cause.startswith("Invalid enum value"):
        allowed = '"error" or "warning"' if where == "fail-on" else '"error", "warning" or "note"'
        return f"`{where}` cannot be {cause.removeprefix('Invalid enum value ')}. Give {allowed}."
    cause = cause.replace("`object`", "`table`").replace("Object", "the table is")
    return f"`{where or 'tool.pincheck'}`: {cause[0].lower()}{cause[1:]}. Mend the setting."
