"""Writing an accepted revision into `pyproject.toml`."""

from pathlib import Path
from typing import Any

from pincheck.model.errors import NoVerdictError
from pincheck.model.text import encoding_of
from pincheck.settings.names import normalised
from pincheck.settings.python import lookup
from pincheck.settings.reading import MANIFEST, mistake, parse
from pincheck.settings.saving import save


def record_accepted(root: Path, package: str, revision: str) -> None:
    """Set `tool.pincheck.accepted.PACKAGE`, and keep the rest of the file as it is."""
    path = root / MANIFEST
    data = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        raise NoVerdictError(f"{MANIFEST}: not valid {encoding}. Save it as UTF-8.") from error
    newline = "\r\n" if 0 < text.count("\r\n") == text.count("\n") else "\n"
    edited = _with_accepted(text.replace(newline, "\n"), package, revision)
    save(path, edited.replace("\n", newline).encode(encoding))


def _with_accepted(text: str, package: str, revision: str) -> str:
    import tomlkit

    wanted = parse(text)
    accepted = lookup(wanted, "tool", "pincheck", "accepted")
    spellings = accepted if isinstance(accepted, dict) else {}
    key = next((name for name in spellings if normalised(name) == normalised(package)), package)
    _table(wanted)[key] = revision

    gap = "\n" * (2 - len(text) + len(text.rstrip("\n"))) if text else ""
    appended = f"{text}{gap}[tool.pincheck.accepted]\n{tomlkit.dumps({key: revision})}"
    if _means(appended, wanted):
        return appended
    document = tomlkit.parse(text)
    _table(document)[key] = revision
    if _means(edited := tomlkit.dumps(document), wanted):
        return edited
    raise mistake(f'cannot be edited safely. Add `{key} = "{revision}"` to its `accepted` table.')


def _table(document: Any) -> Any:
    for name in ("tool", "pincheck", "accepted"):
        if name not in document:
            document[name] = {}
        document = document[name]
    return document


def _means(text: str, wanted: dict[str, Any]) -> bool:
    try:
        return parse(text) == wanted
    except NoVerdictError:
        return False
