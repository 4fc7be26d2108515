"""Ports an import or an attribute whose definition now goes by another name or lies in another module."""

import re
from collections.abc import Iterator

from pincheck.fixes.port import Port
from pincheck.flow import attributes, classes
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function, Type, core
from pincheck.flow.session import Session
from pincheck.flow.values import Unknown, Value, force
from pincheck.model.span import Edit
from pincheck.python.nodes import Attribute, Import
from pincheck.uses.definitions import names_in, signatures_of
from pincheck.uses.use import Reference


def port_name(then: Reference, now: Reference) -> Port | None:
    node, old = now.node, core(force(then.member.value))
    if not isinstance(old, Function | Type | Module) or not old.package:
        return None
    if isinstance(node, Attribute) and (name := _sibling(then, now, node.name)):
        span = now.frame.file.span(node.end - len(node.name.encode()), node.end)
        return Port((Edit(span, name),), f"write `{name}` for `{node.name}`")
    if not isinstance(node, Import) or node.level or node.name in ("", "*"):
        return None
    if name := _sibling(then, now, node.name):
        edit = Edit(now.frame.file.span(node.start, node.end), f"{name} as {node.binds}")
        return Port((edit,), f"import `{name}` in its place")
    if home := _home(then, now, node.name):
        edits = tuple(Edit(now.frame.file.span(start, end), text) for start, end, text in _rehome(now, node, home))
        return Port(edits, f"import it from {home}") if edits else None
    return None


def _member(owner: Value | None, name: str) -> Value:
    return core(force(attributes.find(owner, name).value)) if owner else Unknown()


def _sibling(then: Reference, now: Reference, name: str) -> str:
    """Another name in the same module or class: one that it was an alias of, or a new one with the same text."""
    before, owner, old = then.member.owner, now.member.owner, core(force(then.member.value))
    if not isinstance(owner, Module | Type) or not isinstance(before, Module | Type) or isinstance(old, Module):
        return ""
    own = getattr(old, "symbol", "").rpartition(".")[2]
    if own != name and _member(before, own) is old:
        found = [own]
    else:
        text, known = _text(old), set(names_in(before))
        found = [each for each in names_in(owner) if text and each not in known and _text(_member(owner, each)) == text]
    if len(found) != 1 or found[0].startswith("_"):
        return ""
    return found[0] if _is_called_alike(then, now, old, _member(owner, found[0])) else ""


def _text(value: Value) -> str:
    """A definition without its name, comments and docstrings. Empty if too little is left to know it by."""
    if not isinstance(value, Function | classes.Class):
        return ""
    text = re.sub(r"(?s)\"\"\".*?\"\"\"|#[^\n]*", "", value.file.text(value.node))
    text = "".join(re.sub(rf"\b{re.escape(value.symbol.rpartition('.')[2])}\b", "", text).split())
    return "" if re.search(r":(?:pass|\.\.\.|raise\w+(?:\(.*\))?)?$", text) else text


def _home(then: Reference, now: Reference, name: str) -> str:
    """The public module that defined it all along, or else the only one that has come to define it."""
    old, session, owner = core(force(then.member.value)), now.frame.session, now.member.owner
    if not isinstance(owner, Module) or not isinstance(old, Function | Type | Module):
        return ""
    if old.symbol.endswith(f".{name}") and not isinstance(new := core(session.resolve(old.symbol)), Unknown):
        home = _public(session, old.symbol, new)
        # If the new import works at the earlier pin too, its uses are still compared with that.
        if home and (
            core(then.frame.session.resolve(f"{home}.{name}")) is old or _is_called_alike(then, now, old, new)
        ):
            return home
        return ""
    paths = owner.provider.search(name, rf"^(?:(?:async +)?def|class) +{re.escape(name)}\b")
    if len(paths) != 1:
        return ""
    symbol = f"{owner.provider.module_of(paths[0])}.{name}"
    new = core(session.resolve(symbol))
    is_new = isinstance(then.frame.session.resolve(symbol), Unknown)
    is_moved = is_new and not _is_rival(session.resolve(symbol.rpartition(".")[0]), owner)
    return _public(session, symbol, new) if is_moved and _is_called_alike(then, now, old, new) else ""


def _is_rival(module: Value, owner: Module) -> bool:
    """Whether it has its own version of something in the other module, as a kept copy of an old API has."""
    names = set(names_in(module)) & set(names_in(owner)) if isinstance(module, Module) else ()
    pairs = ((_member(module, name), _member(owner, name)) for name in names if not name.startswith("_"))
    return any(one is not other and isinstance(one, Function | Type) and one.package for one, other in pairs)


def _public(session: Session, symbol: str, value: Value) -> str:
    """The outermost module above a definition that gives it."""
    *parts, name = symbol.split(".")
    for count, part in enumerate(parts, 1):
        if part.startswith("_") or part in ("tests", "vendor"):
            break
        module = ".".join(parts[:count])
        if core(session.resolve(f"{module}.{name}")) is value:
            return module
    return ""


def _is_called_alike(then: Reference, now: Reference, old: Value, new: Value) -> bool:
    """Calls of the new name have no history, so none of them may have changed its meaning."""
    if type(old) is not type(new) or not isinstance(old, Function | Type):
        return False
    pairs: list[tuple[Value, Value]] = [(old, new)]
    if isinstance(old, Type) and isinstance(new, Type):
        members = ((_member(old, name), _member(new, name)) for name in names_in(old) if not name.startswith("_"))
        pairs += [pair for pair in members if isinstance(pair[0], Function)]
    for before, after in pairs:
        was, signatures = signatures_of(then.frame.session, before), signatures_of(now.frame.session, after)
        if len(was) != len(signatures) or any(
            one.parameters != other.parameters[: len(one.parameters)]
            for one, other in zip(was, signatures, strict=True)
        ):
            return False
    return True


def _rehome(use: Reference, node: Import, home: str) -> Iterator[tuple[int, int, str]]:
    """Among several names, it gets a statement of its own."""
    data = use.frame.file.data
    start, end = node.statement
    head = re.match(rb"(from\s+)([\w.]+)\s+import\s*\(?", data[start:end])
    indent = data[data.rfind(b"\n", 0, start) + 1 : start]
    if head is None:
        return
    if not re.sub(rb"#.*|[\s,()\\]", b"", data[start + head.end() : node.start] + b" " + data[node.end : end]):
        yield start + head.start(2), start + head.end(2), home
    elif not indent.strip():
        yield start, start, f"from {home} import {use.frame.file.text(node)}\n{indent.decode()}"
        before, after = data[start : node.start], data[node.end : end]
        line = re.search(rb"\n[ \t]*\Z", before) if re.match(rb"[ \t]*,?[ \t]*\n", after) else None
        comma = re.match(rb"[ \t]*(?:,[ \t]*)?", after)
        lead = line or (None if comma and b"," in comma[0] else re.search(rb",\s*\Z", before))
        yield start + lead.start() if lead else node.start, node.end + (comma.end() if comma else 0), ""
