"""Reads one rule file. Each mistake names the file, the key and the way to mend it."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import tomli
from msgspec import inspect

from pincheck.model.errors import NoVerdictError
from pincheck.model.text import decode
from pincheck.rules.conditions import parse_condition, parse_path
from pincheck.rules.schema import FORMAT, STATEMENTS, Applies, Names, Rule, RuleFile, Symbols, each
from pincheck.rules.symbols import parse_definition
from pincheck.settings.names import suggestion

Check = tuple[str, Callable[[Any], object], object]
"""A key, what raises ValueError if its value is wrong, and the value."""


def read_rules(name: str, data: bytes) -> RuleFile:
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
    for key, check, value in _checks(file):
        try:
            check(value)
        except ValueError as error:
            raise NoVerdictError(f"{name}: `{key}`: {error}{'.' * (not str(error).endswith('?'))}") from None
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


def _checks(file: RuleFile) -> Iterator[Check]:
    if file.rule or file.library or not all(known.package for known in file.known):
        yield "package", _filled, file.package
    yield "rule", _distinct, [rule.id for rule in file.rule]
    for rule in file.rule:
        yield from ((f"rule[{rule.id}]{key}", check, value) for key, check, value in _rule_checks(rule))
    for library in file.library:
        yield "library.name", _library_name, library.name
        yield "library.headers", _filled, library.headers
    yield from _symbol_checks("sample", file.sample)
    for known in file.known:
        yield "known.revisions", _filled, known.revisions
        yield from _symbol_checks("known.symbols", known.symbols)


def _symbol_checks(key: str, symbols: Symbols) -> Iterator[Check]:
    return ((f'{key}."{symbol}"', parse_definition, entry) for symbol, entry in symbols.items())


def _rule_checks(rule: Rule) -> Iterator[Check]:
    yield "", _one_statement, rule
    yield ".calls", _dotted, rule.calls
    yield ".applies", _text_test, rule.applies
    yield from ((f".{key}", _filled, getattr(rule, key)) for key in ("id", "message", "source"))
    yield from ((f".applies.{key}", _hashes, getattr(rule.applies, key)) for key in ("since", "before"))
    yield from ((".unit", parse_path, key) for key in rule.unit)
    if rule.applies.version:
        yield ".applies.version", _specifiers, rule.applies.version
    for key, table in (("closed-by", rule.closed_by), ("opened-by", rule.opened_by), ("inside", rule.inside)):
        if table:
            yield f".{key}.calls", _dotted, table.calls
    conditions = {"when": rule.when, "unless": rule.unless, "require": rule.require}
    conditions["inside.when"] = rule.inside.when if rule.inside else ""
    yield from ((f".{key}", parse_condition, text) for key, text in conditions.items() if text)


def _filled(names: Names) -> None:
    if not each(names) or not all(name.strip() for name in each(names)):
        raise ValueError("it is missing or empty. Fill it in")


def _distinct(ids: list[str]) -> None:
    if len(set(ids)) < len(ids):
        raise ValueError(f"two have the id `{max(ids, key=ids.count)}`. Rename one")


def _one_statement(rule: Rule) -> None:
    if sum(bool(getattr(rule, key)) for key in STATEMENTS) != 1:
        raise ValueError(f"give it exactly one of {', '.join(STATEMENTS).replace('_', '-')}")
    if rule.changed and not any(getattr(rule.applies, key) for key in Applies.__struct_fields__):
        raise ValueError("`changed` needs `applies`, to say where the new meaning holds")


def _dotted(names: Names) -> None:
    _filled(names)
    if wrong := [name for name in each(names) if not re.fullmatch(r"(\w+\.)+[\w*]+", name)]:
        raise ValueError(f"`{wrong[0]}` is not a full dotted name. Start it with the module that is imported")


def _text_test(applies: Applies) -> None:
    if bool(applies.files) != bool(applies.has or applies.lacks):
        raise ValueError("`files` goes with `has` or `lacks`. Give both the files and the text")


def _hashes(names: Names) -> None:
    if wrong := [name for name in each(names) if not re.fullmatch(r"[0-9a-fA-F]{7,64}", name)]:
        raise ValueError(f"`{wrong[0]}` is not a commit. Give 7 or more digits of its hash")


def _specifiers(text: str) -> None:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        raise ValueError(f'`{text}` is not a range of versions. Write it like ">=1.2,<2"') from None


def _library_name(name: str) -> None:
    if not re.fullmatch(r"lib\w+", name):
        raise ValueError(f"`{name}` is no library's name. Write `libfoo_bar` for libfoo-bar.so")
