"""The mistakes that a rule file can hold though it has the right keys and types."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pincheck.model.errors import NoVerdictError
from pincheck.rules.conditions import parse_condition, parse_path
from pincheck.rules.schema import STATEMENTS, Applies, Names, Rule, RuleFile, Symbols, each
from pincheck.rules.symbols import parse_definition

Check = tuple[str, Callable[[Any], object], object]
"""A key, what raises ValueError if its value is wrong, and the value."""


def validate(name: str, file: RuleFile) -> None:
    for key, check, value in _checks(file):
        try:
            check(value)
        except ValueError as error:
            raise NoVerdictError(f"{name}: `{key}`: {error}{'.' * (not str(error).endswith('?'))}") from None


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
