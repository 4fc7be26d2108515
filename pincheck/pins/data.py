"""TOML, JSON and YAML as plain data whose strings are located."""

import json
import re
from typing import Any

from pincheck.pins.address import PinError
from pincheck.pins.located import Document

Table = dict[str, Any]

_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\n]*'"""
_KEY = rf"(?:[\w-]+|{_STRING})"
_TOML_TOKEN = (
    rf"#[^\n]*|^[ \t]*\[\[?[ \t]*{_KEY}(?:[ \t]*\.[ \t]*{_KEY})*[ \t]*\]\]?[ \t]*(?=#|\r?$)"
    r'''|(?P<long>"""(?:[^\\]|\\[\s\S])*?"{3,5}|'{3}[\s\S]*?'{3,5})'''
    rf"|(?P<short>{_STRING})(?P<key>[ \t]*[=.])?"
)
_JSON_TOKEN = r'(?P<short>"[^"\\\n]*(?:\\.[^"\\\n]*)*")(?P<key>\s*:)?'
_LONG_NUMBER = "a number in this file is past the limit on digits; put it in quotes"
_MARK = "\ue000"


class FormatError(PinError):
    """A file that its format's parser refuses."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def load_toml(document: Document) -> Table:
    import tomli

    try:
        return table(_unmarked(tomli.loads(_marked(_TOML_TOKEN, document.text)), document))
    except tomli.TOMLDecodeError as error:
        raise FormatError(error.lineno, f"this is not valid TOML ({error.msg}); correct it") from None
    except ValueError:
        raise FormatError(1, _LONG_NUMBER) from None


def load_json(document: Document) -> Table:
    try:
        return table(_unmarked(json.loads(_marked(_JSON_TOKEN, document.text)), document))
    except json.JSONDecodeError as error:
        raise FormatError(error.lineno, f"this is not valid JSON ({error.msg}); correct it") from None
    except ValueError:
        raise FormatError(1, _LONG_NUMBER) from None


def load_yaml(document: Document) -> Table:
    """Every scalar stays a string, so `1.10` and a hash of digits keep their text."""
    import yaml

    seen: dict[int, Any] = {}

    def plain(node: yaml.Node | None) -> Any:
        if id(node) in seen or node is None:
            return seen.get(id(node))
        seen[id(node)] = None
        value: Any
        if isinstance(node, yaml.MappingNode):
            value = {}
            for key, item in node.value:
                if key.value == "<<":
                    value = table(plain(item)) | value
                elif isinstance(key.value, str):
                    value[key.value] = plain(item)
        elif isinstance(node, yaml.SequenceNode):
            value = [plain(item) for item in node.value]
        else:
            value = document.locate(node.value, node.start_mark.index, node.end_mark.index)
        seen[id(node)] = value
        return value

    # The C parser recurses without a guard, so only plainly shallow files go to it.
    shallow = not re.search(r"(?:[\[{?-]\s*){50}", document.text) and document.text.count("[") < 5000
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader) if shallow else yaml.SafeLoader
    try:
        return table(plain(next(iter(yaml.compose_all(document.text, loader)), None)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise FormatError(mark.line + 1 if mark else 1, f"this is not valid YAML ({cause}); correct it") from None


def table(data: Any, *keys: str) -> Table:
    """The table under these keys. Empty if there is none."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def items(value: Any) -> list[Any]:
    """A list, or one value written in place of a list."""
    return value if isinstance(value, list) else [] if value is None else [value]


def strings(value: Any) -> list[str]:
    return [item for item in items(value) if isinstance(item, str)]


def string(data: Any, *keys: str) -> str:
    """The string under the first of these keys that holds one."""
    return next((value for key in keys if isinstance(value := table(data).get(key), str)), "")


def first_string(value: Any) -> str:
    """Some text inside a value, to tell its line by."""
    inside = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value if isinstance(value, str) else next(filter(None, map(first_string, inside)), "")


def _marked(token: str, text: str) -> str:
    """The parsers give no positions, so each string value gets its own written in before they see it."""

    def mark(match: re.Match[str]) -> str:
        if match.lastgroup not in ("short", "long"):
            return match[0]
        quotes = 3 if match.lastgroup == "long" else 1
        return f"{match[0][:quotes]}{_MARK}{match.start() + quotes} {match.end()}{_MARK}{match[0][quotes:]}"

    return re.sub(token, mark, text, flags=re.MULTILINE)


def _unmarked(value: Any, document: Document) -> Any:
    if isinstance(value, dict):
        return {key: _unmarked(item, document) for key, item in value.items()}
    if isinstance(value, list):
        return [_unmarked(item, document) for item in value]
    if isinstance(value, str) and (mark := re.match(rf"{_MARK}(\d+) (\d+){_MARK}(?:\r?\n)?", value)):
        return document.locate(value[mark.end() :], int(mark[1]), int(mark[2]))
    return value
