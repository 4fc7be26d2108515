"""Reads one rule file. Each mistake names the file, the key and the way to mend it."""

import re
from typing import Any

import msgspec
import tomli
from msgspec import inspect

from pincheck.model.errors import NoVerdictError
from pincheck.model.text import decode
from pincheck.rules.schema import FORMAT, RuleFile
from pincheck.settings.names import suggestion


def read_rules(name: str, data: bytes, *, is_trusted: bool = False) -> RuleFile:
    """The tests have validated a file that `is_trusted`."""
    try:
        table = tomli.loads(decode(data))
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise NoVerdictError(f"{name}: not valid TOML: {error}. Mend the file.") from None
    if table.get("format") != FORMAT:
        cause = f"it has format {table['format']!r}" if "format" in table else "`format` is missing"
        step = "Upgrade pincheck, or" if "format" in table else "At its top,"
        raise NoVerdictError(f"{name}: {cause}, and this pincheck reads {FORMAT}. {step} write `format = {FORMAT}`.")
    try:
        file = msgspec.convert(table, RuleFile)
    except msgspec.ValidationError as error:
        raise NoVerdictError(f"{name}: {_explain(str(error), table)}") from None
    if not is_trusted:
        from pincheck.rules.validation import validate

        validate(name, file)
    return file


def _explain(complaint: str, table: dict[str, Any]) -> str:
    cause, _, where = complaint.partition(" - at ")
    where = where.strip("`$.").removesuffix("[...]")
    expected = _type_at(re.findall(r"[a-z-]+", where))
    where = re.sub(r"^rule\[(\d+)\]", lambda match: _rule_key(table["rule"], int(match[1])), where)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        known = [field.encode_name for field in getattr(expected, "fields", ())]
        return f"unknown key `{f'{where}.'.lstrip('.')}{unknown[1]}`. {suggestion(unknown[1], known)}"
    if missing := re.fullmatch(r"Object missing required field `(.*)`", cause):
        return f"`{where}.{missing[1]}` is missing. Add it."
    if isinstance(expected, inspect.LiteralType):
        value = cause.removeprefix("Invalid enum value ")
        return f"`{where}` cannot be {value}. {suggestion(value, map(str, expected.values))}"
    cause = cause.replace("object", "table").replace(" | null", "")
    return f"`{where}`: {cause[0].lower()}{cause[1:]}. Mend the value."


def _rule_key(rules: list[Any], index: int) -> str:
    name = rules[index].get("id") if isinstance(rules[index], dict) else None
    return f"rule[{name if isinstance(name, str) else index + 1}]"


def _type_at(keys: list[str]) -> inspect.Type:
    found = inspect.type_info(RuleFile)
    for key in keys:
        found = next((field.type for field in getattr(found, "fields", ()) if field.encode_name == key), found)
        found = found.types[0] if isinstance(found, inspect.UnionType) else found
        found = getattr(found, "item_type", getattr(found, "value_type", found))
    return found
