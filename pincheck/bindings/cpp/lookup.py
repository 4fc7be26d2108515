"""What a C++ name means where it is written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from pincheck.bindings.cpp.entities import Entity, Variable
from pincheck.bindings.cpp.names import Segment, last_segment, split_name
from pincheck.bindings.cpp.program import Source
from pincheck.bindings.files import C_SOURCES, is_aside

MOST_NESTED = 12
_TYPE_KINDS = ("record", "alias")
_FUNDAMENTAL = re.compile(r"(?:unsigned|signed|short|long|int|char|bool|float|double|void)+|s?size_t|u?int\d+_t|\d.*")


class Context(Struct, frozen=True):
    root: Source
    """The file whose includes are searched."""
    source: Source
    scope: tuple[str, ...] = ()
    types: dict[str, Written] = {}
    """Template parameters and local aliases."""
    used_namespaces: tuple[str, ...] = ()
    owner: Type | None = None


class Written(Struct, frozen=True):
    text: str
    context: Context


class Found(Struct, frozen=True):
    entity: Entity
    context: Context
    """For reading the text inside it."""


class Type(Struct, frozen=True):
    key: str
    """Equal for spellings of one type."""
    name: str
    arguments: tuple[Written, ...] = ()
    record: Found | None = None
    """None if it is not defined in the tree."""


def bind_templates(templates: Sequence[Variable], arguments: Sequence[Written], context: Context) -> Context:
    types = dict(context.types)
    for index, template in enumerate(templates):
        if template.type != "..." and index < len(arguments):
            types[template.name] = arguments[index]
        else:
            # `?` is no name, so a deduced parameter is never taken for a class that is spelled alike.
            types[template.name] = Written(template.default or "?", replace(context, types=dict(types)))
    return replace(context, types=types)


def template_arguments(segment: Segment, context: Context) -> tuple[Written, ...]:
    return tuple(Written(text, context) for text in segment.arguments or ())


def without_local_aliases(written: Written) -> Written:
    """Follow the aliases that need no other file."""
    for _ in range(MOST_NESTED):
        segments, context = split_name(written.text), written.context
        if len(segments) != 1:
            break
        if segments[0].name in context.types:
            written = context.types[segments[0].name]
            continue
        aliases = _visible(context.source, [segments[0].name], ("alias",), context)
        if len(aliases) != 1:
            break
        written = _alias_target(aliases[0], template_arguments(segments[0], context))
    return written


def resolve(written: Written, depth: int = 0) -> Type | None:
    segments, context = split_name(written.text), written.context
    if not segments or depth > MOST_NESTED:
        return None
    current: Type | None = None
    for index, segment in enumerate(segments):
        arguments = template_arguments(segment, context)
        if current:
            found = members(current, segment.name, _TYPE_KINDS, depth)
        elif index == 0 and segment.name in context.types:
            if not (current := resolve(context.types[segment.name], depth + 1)):
                return None
            continue
        elif index == 0 and context.owner and segment == Segment(context.owner.name):
            current = context.owner
            continue
        else:
            found = members(context.owner, segment.name, _TYPE_KINDS, depth) if context.owner and not index else []
            found = found or _search([s.name for s in segments[: index + 1]], _TYPE_KINDS, context)
        if found:
            current = _instantiate(found[0], arguments, current, depth)
            if not current:
                return None
        elif current:
            return None
    if current:
        return current
    return Type(segments[-1].name + _arguments_key(arguments, depth), segments[-1].name, arguments)


def members(owner: Type, name: str, kinds: Sequence[str], depth: int = 0) -> list[Found]:
    """The entities of that name in a class, or else in the nearest base that has any."""
    pending, budget = [owner], 24
    while pending and budget and depth <= MOST_NESTED:
        current, budget = pending.pop(0), budget - 1
        if not current.record:
            continue
        record, context = current.record.entity, current.record.context
        scope = (*record.scope, record.name)
        inside = replace(context, scope=scope, owner=current)
        named = context.source.outline.entities.get(name, ())
        found = [Found(entity, inside) for entity in named if entity.scope == scope and entity.kind in kinds]
        if found:
            return found
        pending += filter(None, (resolve(Written(base, context), depth + 4) for base in record.bases))
    return []


def find_value(written: Written, kinds: Sequence[str]) -> list[Found]:
    """The declarations of a function or variable, in the nearest file that has any."""
    segments, context = split_name(written.text), written.context
    if not segments:
        return []
    name, owner = segments[-1].name, context.owner
    if len(segments) > 1:
        owner = resolve(Written(_join(segments[:-1]), context))
        if not owner:
            return []
    found = members(owner, name, kinds) if owner else []
    if found or (len(segments) > 1 and owner and owner.record):
        # Out-of-line definitions repeat a declaration without its `static`.
        return found
    return _search([segment.name for segment in segments], kinds, context)


def find_bodies(written: Written, count: int | None = None) -> list[Found]:
    """The definitions of the functions of that name that take `count` arguments, in whichever file."""
    declared = [found for found in find_value(written, ("function",)) if _takes(found.entity, count)]
    if defined := [found for found in declared if found.entity.body]:
        return defined
    context = declared[0].context if declared else written.context
    names = [segment.name for segment in split_name(written.text)]
    if declared:
        names = [*declared[0].entity.scope, declared[0].entity.name]
    elif not names or names[0] in ("std", "py", "nb", "pybind11", "nanobind") or re.match(r"_?Py[A-Z_]", names[0]):
        return []
    program = context.root.program
    included = (source for source in program.reached(written.context.root) if names[-1] in source.text)
    defined = []
    for sources, is_unit in ((included, False), (program.implementations(context.source.path, names[-1]), True)):
        for source in sources:
            if defined and is_aside(source.path):
                continue
            matches = _visible(source, names, ("function",), replace(context, root=source) if is_unit else context)
            if declared and not matches:
                # `using namespace a;` lets a file define `B::f` for `a::B::f`.
                matches = _visible(source, names[-2:], ("function",), replace(context, root=source, scope=()))
            matches = [found for found in matches if not (is_unit and found.entity.is_private)]
            defined += [found for found in matches if found.entity.body and _takes(found.entity, count)]
            # A build may pick among several files, such as one for each platform. A small tree is searched for all.
            if defined and not (is_unit and program.files.is_small):
                return defined
    return defined


def specialised(functions: list[Found], callee: Written) -> list[Found]:
    """The explicit specialisation that a call's template arguments pick, or else the templates themselves."""
    given = template_arguments(last_segment(callee.text), callee.context)
    general = [found for found in functions if found.entity.templates]
    if not given or len(general) in (0, len(functions)):
        return functions
    wanted = _arguments_key(given, 0)
    keys = [_arguments_key([Written(text, f.context) for text in f.entity.instance], 0) for f in functions]
    if any(not key and not found.entity.templates for key, found in zip(keys, functions, strict=True)):
        return functions
    # Only the part before the first unknown can tell them apart.
    known, unknown, _ = wanted.partition("?")
    chosen = [found for key, found in zip(keys, functions, strict=True) if key and key.startswith(known)]
    return [*chosen, *general] if unknown or not chosen else chosen


def find_initialiser(written: Written) -> Found | None:
    """The definition of a variable that has a value, in whichever file."""
    declared = find_value(written, ("variable",))
    if not declared or any(found.entity.body for found in declared):
        defined = [found for found in declared if found.entity.body]
        return defined[0] if len(defined) == 1 else None
    entity, context = declared[0].entity, declared[0].context
    program = context.root.program
    included = (source for source in program.reached(context.root) if entity.name in source.text)
    for source in chain(included, program.implementations(context.source.path, entity.name)):
        unit = replace(context, root=source) if source.path.endswith(C_SOURCES) else context
        for found in _visible(source, [*entity.scope, entity.name], ("variable",), unit):
            if found.entity.body:
                return found
    return None


def _takes(function: Entity, count: int | None) -> bool:
    if count is None or function.parameters is None:
        return True
    fixed = [parameter for parameter in function.parameters if not parameter.type.endswith("...")]
    least = sum(parameter.default is None for parameter in fixed)
    # A definition does not repeat its declaration's defaults.
    most = len(fixed) if len(fixed) == len(function.parameters) else count
    return (least <= count or function.body is not None) and count <= most


def _join(segments: Iterable[Segment]) -> str:
    return "::".join(s.name if s.arguments is None else f"{s.name}<{', '.join(s.arguments)}>" for s in segments)


def _alias_target(alias: Found, arguments: tuple[Written, ...]) -> Written:
    return Written(alias.entity.type, bind_templates(alias.entity.templates, arguments, alias.context))


def _instantiate(found: Found, arguments: tuple[Written, ...], outer: Type | None, depth: int) -> Type | None:
    entity = found.entity
    if entity.kind == "alias":
        return resolve(_alias_target(found, arguments), depth + 1)
    context = bind_templates(entity.templates, arguments, found.context)
    arguments += tuple(context.types[t.name] for t in entity.templates[len(arguments) :] if t.default)
    outer = found.context.owner or outer
    key = "::".join([*([outer.key] if outer else entity.scope), entity.name]) + _arguments_key(arguments, depth)
    return Type(key, entity.name, arguments, Found(entity, context))


def _arguments_key(arguments: Sequence[Written], depth: int) -> str:
    keys = []
    for argument in arguments:
        resolved = resolve(argument, depth + 2)
        keys.append((resolved.key if resolved else "?") + "*" * argument.text.endswith("*"))
    return f"<{','.join(keys)}>" if keys else ""


def _search(names: list[str], kinds: Sequence[str], context: Context) -> list[Found]:
    key = tuple(names), tuple(kinds), context.source.path, context.scope, context.used_namespaces
    if key not in context.root.searched:
        context.root.searched[key] = _search_with_aliases(names, kinds, context)
    found: list[Found] = context.root.searched[key]
    return found


def _search_with_aliases(names: list[str], kinds: Sequence[str], context: Context) -> list[Found]:
    if names[0] == "std" or _FUNDAMENTAL.fullmatch(names[0]):
        return []
    if len(names) > 1 and (target := _namespace_target(context.source, names[0])):
        return _search_as_written(target + names[1:], kinds, context)
    found = _search_as_written(names, kinds, context)
    for source in _holders(names[0], _TYPE_KINDS, context) if len(names) > 1 and not found else ():
        if re.search(rf"namespace\s+{re.escape(names[0])}\s*=", source.text):
            return _search_as_written(_namespace_target(source, names[0]) + names[1:], kinds, context)
    return found


def _namespace_target(source: Source, alias: str) -> list[str]:
    aliases = [entity for entity in source.outline.entities.get(alias, ()) if entity.kind == "namespace"]
    return [segment.name for entity in aliases[:1] for segment in split_name(entity.type)]


def _search_as_written(names: list[str], kinds: Sequence[str], context: Context) -> list[Found]:
    fallback: list[Found] = []
    for source in _holders(names[-1], kinds, context):
        if found := _visible(source, names, kinds, context):
            return found
        fallback += _ending_in(source, names, kinds, context)
    # A namespace may be opened by a macro, or used by a header.
    free = [found for found in fallback if not _is_member(found)]
    return free if len({found.entity.scope for found in free}) == 1 else []


def _holders(name: str, kinds: Sequence[str], context: Context) -> Iterator[Source]:
    yield context.source
    holders = context.root.program.holders(context.root, name, kinds == _TYPE_KINDS)
    yield from (source for source in holders if source is not context.source)


def _is_member(found: Found) -> bool:
    named = found.context.source.outline.entities.get("".join(found.entity.scope[-1:]), ())
    return any(entity.kind == "record" for entity in named)


def _ending_in(source: Source, names: list[str], kinds: Sequence[str], context: Context) -> list[Found]:
    qualifier = tuple(names[:-1])
    return [
        Found(entity, Context(context.root, source, entity.scope))
        for entity in source.outline.entities.get(names[-1], ())
        if entity.kind in kinds and (not qualifier or entity.scope[-len(qualifier) :] == qualifier)
    ]


def _visible(source: Source, names: list[str], kinds: Sequence[str], context: Context) -> list[Found]:
    """Those in the innermost scope that `context` can see."""
    by_depth: dict[int, list[Found]] = {}
    for found in _ending_in(source, names, kinds, context):
        outer = found.entity.scope[: len(found.entity.scope) - len(names) + 1]
        if context.scope[: len(outer)] == outer:
            by_depth.setdefault(len(outer), []).append(found)
        elif any(
            ("::" + "::".join(outer)).endswith("::" + used.lstrip(":"))
            for used in (*context.used_namespaces, *context.source.outline.used_namespaces)
        ):
            by_depth.setdefault(-1, []).append(found)
    return by_depth[max(by_depth)] if by_depth else []
