"""The few built-in functions and methods that lists of requirements are made with."""

import posixpath
import re
import warnings
from collections.abc import Callable
from typing import Any

from pincheck.pins.folding.values import MOST_ITEMS, File, Opaque, as_text, either, elements, is_known, options
from pincheck.pins.located import UNKNOWN, Document, cut, join, split, substitute

Read = Callable[[str], Document | None]

_TEXT_METHODS = frozenset(
    {"strip", "lstrip", "rstrip", "split", "rsplit", "splitlines", "partition", "rpartition", "lower", "upper"}
    | {"startswith", "endswith", "removeprefix", "removesuffix", "find", "index", "count", "isspace", "isdigit"}
)
_SAME_PATH = ("resolve", "absolute", "open", "abspath", "realpath", "normpath", "expanduser")


def call_function(name: str, arguments: list[Any], keywords: dict[str, Any], read: Read) -> Any:
    """Raises an ordinary exception where the arguments do not suit."""
    last = name.rpartition(".")[2]
    if name in ("os.getenv", "os.environ.get"):
        return arguments[1] if len(arguments) > 1 else keywords.get("default")
    if last in ("open", "Path", "PurePath") or name == "os.path.join":
        path = join_paths(arguments[:1] if last == "open" else arguments)
        return path if last == "join" else File(path)
    if name.startswith("os.path."):
        return _path_method(File(as_text(arguments[0])), last, read)
    if name.startswith("re."):
        return _regular_expression(last, arguments)
    if name in ("list", "tuple", "set", "frozenset", "sorted") or last == "parse_requirements":
        return lines_or_elements(arguments[0], read) if arguments else []
    if name in ("dict", "collections.OrderedDict"):
        pairs = arguments[0] if arguments else {}
        return (dict(pairs) if isinstance(pairs, dict) else dict(map(tuple, pairs))) | keywords
    if name == "sum":
        return [item for part in [*arguments[1:], *elements(arguments[0])] for item in elements(part)][:MOST_ITEMS]
    if name.startswith("itertools.chain"):
        parts = elements(arguments[0]) if last == "from_iterable" else arguments
        return [item for part in parts for item in elements(part)][:MOST_ITEMS]
    if name == "str":
        return as_text(arguments[0])
    if name == "len":
        return len(arguments[0])
    return arguments[0].copy() if name.startswith("copy.") else Opaque()


def call_method(owner: Any, name: str, arguments: list[Any], keywords: dict[str, Any], read: Read) -> Any:
    if isinstance(owner, str):
        return _text_method(owner, name, arguments, keywords)
    if isinstance(owner, File):
        if name == "joinpath":
            return File(join_paths([owner, *arguments]))
        result = _path_method(owner, name, read)
        return File(result) if name in _SAME_PATH else result
    if isinstance(owner, list):
        if name in ("append", "add", "insert", "extend", "update") and len(owner) < MOST_ITEMS:
            owner += lines_or_elements(arguments[0], read) if name in ("extend", "update") else arguments[-1:]
            return None
        return [*owner, *elements(arguments[0])] if name == "union" else list(owner) if name == "copy" else Opaque()
    if isinstance(owner, dict) and name in ("items", "keys", "values"):
        return list(getattr(owner, name)())
    if isinstance(owner, dict) and name in ("get", "setdefault", "update", "copy", "pop"):
        return getattr(owner, name)(*arguments, **keywords) if all(map(is_known, arguments[:1])) else Opaque()
    if isinstance(owner, re.Match) and name in ("group", "groups"):
        return _placed(getattr(owner, name)(*arguments), owner.string)
    return Opaque()


def lines_or_elements(value: Any, read: Read) -> list[Any]:
    found: list[Any] = []
    for option in options(value):
        text = _path_method(option, "read", read) if isinstance(option, File) else option
        found += split("\n", text) if isinstance(text, str) else elements(text)
    return found[:MOST_ITEMS]


def join_paths(parts: list[Any]) -> str:
    """Paths start at the file's own folder, where `setup.py` runs."""
    return posixpath.normpath(posixpath.join(".", *map(as_text, parts)))


def interpolate(template: str, values: Any) -> str:
    """`template % values`."""
    waiting = iter(values if isinstance(values, tuple) else [values])

    def fill(field: re.Match[str]) -> str:
        return "%" if field[0] == "%%" else as_text(values[field[1]] if field[1] else next(waiting, Opaque()))

    return substitute(r"%(?:%|(?:\((\w+)\))?[sd])", fill, template)


def _text_method(text: str, name: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
    if name == "format":
        waiting = iter(arguments)

        def fill(field: re.Match[str]) -> str:
            if field[1] is None:
                return field[0][0]
            key = field[1]
            return as_text(arguments[int(key)] if key.isdigit() else keywords[key] if key else next(waiting, Opaque()))

        return substitute(r"\{\{|\}\}|\{([^{}]*)\}", fill, text)
    if name == "join":
        return join([part for item in elements(arguments[0]) for part in (text, as_text(item))][1:])
    if name == "replace" and arguments[0]:
        return substitute(re.escape(arguments[0]), lambda _: as_text(arguments[1]), text)
    if name in ("encode", "decode"):
        return text
    if name not in _TEXT_METHODS or text == UNKNOWN:
        return Opaque()
    return _placed(getattr(text, name)(*arguments, **keywords), text)


def _path_method(file: File, name: str, read: Read) -> Any:
    if name in _SAME_PATH:
        return file.path
    if name in ("dirname", "parent"):
        return join_paths([file, ".."])
    if UNKNOWN in file.path or name not in (
        "read",
        "read_text",
        "readline",
        "readlines",
        "exists",
        "isfile",
        "is_file",
    ):
        return Opaque()
    document = read(file.path)
    if not name.startswith("read"):
        return True if document else either(True, False)
    if not document:
        return Opaque()
    lines = [join([line, "\n"]) for line in document.lines()]
    return lines if name == "readlines" else lines[0] if name == "readline" else join(lines)


def _regular_expression(name: str, arguments: list[Any]) -> Any:
    if name not in ("findall", "match", "search", "fullmatch", "split", "sub") or not all(map(is_known, arguments)):
        return Opaque()
    # A group that repeats and holds a repetition can take exponential time.
    if re.search(r"[*+}|][^()]*\)+[*+{]", arguments[0]):
        return Opaque()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return _placed(getattr(re, name)(*arguments), arguments[-1])
    except re.error:
        return Opaque()


def _placed(result: Any, source: str) -> Any:
    """Locate the pieces that a string operation took out of its source."""
    position = 0

    def place(value: Any) -> Any:
        nonlocal position
        if isinstance(value, list):
            return [place(item) for item in value]
        if isinstance(value, tuple):
            return tuple(_placed(item, source) for item in value)
        found = source.find(value, position) if isinstance(value, str) else -1
        if found < 0:
            return value
        position = found + len(value)
        return cut(source, found, position)

    return place(result)
