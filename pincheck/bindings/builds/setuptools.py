"""`Extension` and its subclasses in setup scripts, and `ext-modules` in pyproject.toml."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from pincheck.bindings.builds.target import Target, existing, read_toml, string_at, table_at
from pincheck.bindings.files import Files, beside
from pincheck.bindings.syntax import field, field_text, parse, parts, text_of, walk


def script_targets(files: Files, path: str) -> Iterator[Target]:
    text = files.text(path)
    if not re.search("[Ee]xtension", text):
        return
    nodes = list(walk(parse("python", text.encode("utf-8", "replace"))))
    assigned: dict[str, list[Node]] = {}
    for node in nodes:
        if node.type in ("assignment", "augmented_assignment") and (value := field(node, "right")):
            assigned.setdefault(field_text(node, "left"), []).append(value)
    for node in nodes:
        callee = field_text(node, "function") if node.type == "call" else ""
        arguments = parts(field(node, "arguments"))
        if not callee.lower().endswith("extension") or not arguments:
            continue
        named = [field(given, "value") for given in arguments if field_text(given, "name") in ("name", "target")]
        name = _string(named[0] if named else arguments[0], assigned).replace("/", ".")
        if not re.fullmatch(r"[\w.]*\w", name):
            continue
        values = [node, *(value for word in walk(node) for value in assigned.get(text_of(word), ()))]
        strings = [text_of(inner) for value in values for inner in walk(value) if inner.type == "string_content"]
        sources = existing(files, path, strings + [re.sub(r"\.c(pp)?$", ".pyx", string) for string in strings])
        if "Rust" in callee:
            sources = sources or (beside(path, "Cargo.toml"),)
        # These put the name inside a package that is given elsewhere.
        is_relative = "ext_package" in text or callee.endswith("add_extension") or "CMake" in callee
        yield Target(name, not is_relative or ("." in name and "CMake" in callee), sources)


def declared_targets(files: Files, path: str) -> Iterator[Target]:
    tools = table_at(read_toml(files, path), "tool")
    for tool in ("setuptools", "setuptools-rust"):
        listed = table_at(tools, tool).get("ext-modules")
        for module in listed if isinstance(listed, list) else ():
            sources = table_at(module).get("sources", [string_at(module, "path") or "Cargo.toml"])
            if (name := string_at(module, "name") or string_at(module, "target")) and isinstance(sources, list):
                yield Target(name, True, existing(files, path, map(str, sources)))


def _string(node: Node | None, assigned: dict[str, list[Node]]) -> str:
    for _ in range(4):
        if node and node.type == "identifier" and len(assigned.get(text_of(node), ())) == 1:
            node = assigned[text_of(node)][0]
        elif node and field_text(node, "function") == "str":
            node = next(iter(parts(field(node, "arguments"))), None)
    return "".join(map(text_of, parts(node)[1:-1])) if node and node.type == "string" else ""
