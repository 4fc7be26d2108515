"""PyO3: the functions, classes and submodules that a crate's `#[pymodule]` exposes."""

import re
from collections.abc import Iterator, Sequence

from pincheck.bindings.brackets import split
from pincheck.bindings.files import Files
from pincheck.bindings.literals import python_literal
from pincheck.bindings.pyo3_modules import Builder, Constant, PyModule, class_at, python_name
from pincheck.bindings.pyo3_signatures import parameters_of, variant_fields, variant_parameters
from pincheck.bindings.rust.crates import EXCEPTION, Crate, Item
from pincheck.bindings.rust.items import attributed, own_name, path_of
from pincheck.bindings.rust.tokens import name_in, spelled
from pincheck.bindings.syntax import field, field_text, text_of
from pincheck.bindings.table import Table, unread_module
from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.signature import Signature

_ACCESSORS = {"getter": "get_", "setter": "set_", "deleter": "delete_"}
_HANDLES = ("Py", "Bound", "Borrowed", "PyRef", "PyRefMut", "PyCell")
_BUILTIN = re.compile(r"Py(Dict|List|Set|Tuple|Float|\w*Exception|\w+Error|\w*Warning)")
_PLAIN_DERIVE = re.compile(
    r"(\w+::)*(Clone|Copy|Debug|Default|Hash|(Partial)?(Eq|Ord)|Serialize|Deserialize|Display|Error|From\w*|Into\w*)"
)


def read_module(files: Files, manifest: str, name: str) -> Table:
    crate, last = Crate(files, manifest, {}), name.rpartition(".")[2]
    entries = [item for item in crate.root.find([last]) if _is_entry(item, last)]
    # The crate may be a shell that takes everything from another.
    sources = [crate, *(crate.dependency(path[0]) for path in crate.root.imports.get("*", ()))]
    for source in () if entries else filter(None, sources):
        items = (item for module in source.modules_with("pymodule") for item in module.contents.items)
        entries = entries or [item for item in items if _is_entry(item, last)]
    if not entries:
        return unread_module(name)
    builder = Builder()
    built = builder.module(entries[0])
    built.is_open |= len(entries) > 1
    table = _Writer(builder.altered).write(built, name)
    if builder.gave_up:
        table.open.update(table.entries)
    return table


def _is_entry(item: Item, name: str) -> bool:
    return "pymodule" in item.attributes and python_name(item) == name


class _Methods:
    """The `#[pymethods]` blocks of a crate, which may be in any of its files."""

    def __init__(self, crate: Crate) -> None:
        self.blocks: dict[Item, list[Item]] = {}
        # Words in code that may add methods in a way that was not understood.
        self.doubted: set[str] = set()
        unseen = dict(crate.texts)
        for module in crate.modules_with("pymethods"):
            unread = list(module.contents.unread)
            for item in (item for item in module.contents.items if item.kind == "impl_item"):
                owner = class_at(module, field_text(item.node, "type")) if "pymethods" in item.attributes else None
                if owner:
                    unseen.pop(item.span.path, None)
                    self.blocks.setdefault(owner, []).append(item)
                elif "pymethods" in item.attributes or not (item.attributes.are_known or field(item.node, "trait")):
                    unread.append(field_text(item.node, "type"))
            self.doubted.update(re.findall(r"\w+", " ".join(unread)))
        for text in unseen.values():
            self.doubted.update(re.findall(r"pymethods\b[^{]{0,400}?(\w+)\s*\{", text))
        features = crate.requirement("pyo3")[1].get("features"), crate.files.text(crate.manifest)
        self.allows_several = "multiple-pymethods" in str(features) or any(len(b) > 1 for b in self.blocks.values())


class _Writer:
    def __init__(self, altered: set[Item]) -> None:
        self.table, self.altered = Table(), altered
        self.names: dict[Item | PyModule, str] = {}
        self._methods: dict[Crate, _Methods] = {}

    def write(self, root: PyModule, name: str) -> Table:
        """Classes are named first, so that any signature can refer to them."""
        self.names[root] = name
        modules, functions = [root], {}
        for module in modules:
            owner = self.names[module]
            self.table.entries[owner] = Definition("module", span=module.span)
            if module.is_open or not module.members or "__getattr__" in module.members:
                self.table.open.add(owner)
            # PyO3 lists every name, those with underscores too.
            exported = None if module.is_open else repr(list(module.members))
            self.table.entries[f"{owner}.__all__"] = Definition("constant", value=exported, span=module.span)
            for member, listed in module.members.items():
                values, symbol = list(dict.fromkeys(listed)), f"{owner}.{member}"
                value, items = values[0], [item for item in values if isinstance(item, Item)]
                if "." in member:
                    continue
                if len(items) == len(values) and all(item.kind == "function_item" for item in items):
                    functions[symbol] = items
                elif isinstance(value, Constant) or len(values) > 1:
                    literal = value.literal if isinstance(value, Constant) and len(values) == 1 else None
                    self.table.entries[symbol] = Definition("constant", value=literal, span=value.span)
                elif value in self.names:
                    self.table.entries[symbol] = Definition("alias", type=self.names[value], span=value.span)
                else:
                    self.names[value] = symbol
                    modules += [value] if isinstance(value, PyModule) else []
        for symbol, items in functions.items():
            # The arms of a `cfg` are separate items, of which a path leads to the first.
            alike = [o for item in items for o in item.module.contents.by_name[item.name] if o.kind == item.kind]
            self.table.entries[symbol] = self._callable("function", alike, None)
        for value, symbol in self.names.items():
            if isinstance(value, Item):
                self._class(value, symbol)
        return self.table

    def _callable(self, kind: DefinitionKind, functions: Sequence[Item], owner: Item | None) -> Definition:
        signatures = []
        for function in functions:
            attributes = function.attributes
            has_receiver = kind == "method" or "classmethod" in attributes
            parameters = parameters_of(function, has_receiver or "pass_module" in attributes.options("pyfunction"))
            if parameters is None:
                return Definition(kind, span=function.span)
            returns = "" if kind == "class" else self._result(function, owner)
            signatures.append(Signature(parameters, returns, function.span))
        return Definition(kind, tuple(dict.fromkeys(signatures)), span=functions[0].span)

    def _result(self, function: Item, owner: Item | None) -> str:
        if re.match(r"(pub\b[^{]{0,30}?)?\basync\s", text_of(function.node)[:60]):
            return ""
        return self._class_named(field_text(function.node, "return_type"), function, owner)

    def _class_named(self, written: str, at: Item, owner: Item | None) -> str:
        """A handle may lead to a subclass, so it counts only for a class that can have none."""
        is_exact = True
        while generic := re.fullmatch(r"&? ?([\w: ]+?) ?<(.*)>", written[:500]):
            wrapper = "".join(path_of(generic[1])[-1:])
            inside = [given.strip() for given in split(generic[2]) if not given.strip().startswith("'")]
            if not inside or not (wrapper in _HANDLES or wrapper.endswith("Result")):
                return ""
            written, is_exact = inside[0], is_exact and wrapper not in _HANDLES
        found = owner if written == "Self" else class_at(at.module, written) if written[:1].isalpha() else None
        if not found or found.kind == EXCEPTION or _has_variant_classes(found):
            return ""
        return self.names.get(found, "") if is_exact or "subclass" not in found.attributes.options("pyclass") else ""

    def _class(self, item: Item, name: str) -> None:
        if item.kind == EXCEPTION:
            self.table.entries[name] = Definition("class", bases=("builtins.BaseException",), span=item.span)
            self.table.open.add(name)
            return
        crate, options = item.module.crate, item.attributes.options("pyclass")
        methods = self._methods[crate] = self._methods.get(crate) or _Methods(crate)
        blocks = methods.blocks.get(item, [])
        base = self._base(item, spelled(options["extends"])) if "extends" in options else None
        is_plain = item.attributes.are_known and item.name not in methods.doubted
        is_plain &= all(_PLAIN_DERIVE.fullmatch(spelled(given)) for given in item.attributes.lists.get("derive", ()))
        is_whole = is_plain or bool(blocks and not methods.allows_several)
        is_whole &= all(block.attributes.are_known and not block.node.has_error for block in blocks)
        has_twin = sum("pyclass" in other.attributes for other in item.module.contents.by_name[item.name]) > 1
        if not is_whole or has_twin or item.node.has_error or item in self.altered or base == "" or "dict" in options:
            self.table.open.add(name)
        if item.kind == "enum_item":
            self._variants(item, name)
        else:
            self._fields(item, name)
        members = [member for block in blocks for member in _inside(block)]
        constructors = [member for member in members if "new" in member.attributes]
        self._members([member for member in members if "new" not in member.attributes], item, name)
        kind: DefinitionKind = "enum" if item.kind == "enum_item" and not _has_variant_classes(item) else "class"
        signatures = self._callable("class", constructors, item).signatures if constructors else ()
        self.table.entries[name] = Definition(kind, signatures, (base,) if base else (), span=item.span)

    def _base(self, item: Item, written: str) -> str:
        if found := class_at(item.module, written):
            return self.names.get(found, "")
        builtin = _BUILTIN.fullmatch("".join(path_of(written)[-1:]))
        if not builtin:
            return ""
        return "builtins." + (builtin[1] if len(builtin[1]) > 5 else builtin[1].lower())

    def _fields(self, item: Item, name: str) -> None:
        options = item.attributes.options("pyclass")
        for member in _inside(item):
            own = member.attributes.options()
            if own.keys() & {"get", "set"} or options.keys() & {"get_all", "set_all"}:
                exposed = name_in(own.get("name")) or _renamed(member.name, name_in(options.get("rename_all")))
                held = self._class_named(field_text(member.node, "type"), member, item)
                self.table.entries[f"{name}.{exposed}"] = Definition("property", type=held, span=member.span)

    def _variants(self, item: Item, name: str) -> None:
        rule, has_classes = name_in(item.attributes.options("pyclass").get("rename_all")), _has_variant_classes(item)
        for variant in _inside(item):
            symbol = f"{name}.{name_in(variant.attributes.options().get('name')) or _renamed(variant.name, rule)}"
            if has_classes:
                fields = variant_fields(variant)
                self.table.entries |= {f"{symbol}.{f.name}": Definition("property", span=variant.span) for f in fields}
                parameters = variant_parameters(variant)
                signatures = () if parameters is None else (Signature(parameters, span=variant.span),)
                self.table.entries[symbol] = Definition("class", signatures, (name,), span=variant.span)
            else:
                self.table.entries[symbol] = Definition("constant", type=name, span=variant.span)

    def _members(self, members: Sequence[Item], owner: Item, name: str) -> None:
        callables: dict[str, list[Item]] = {}
        rule = name_in(owner.attributes.options("pyclass").get("rename_all"))
        for member in members:
            attributes, exposed = member.attributes, python_name(member)
            if accessor := next((accessor for accessor in _ACCESSORS if accessor in attributes), None):
                given = name_in(next(iter(attributes.lists[accessor]), None))
                plain = member.name.removeprefix(_ACCESSORS[accessor])
                held = self._result(member, owner) if accessor == "getter" else ""
                # Releases differ in whether the class's rule reaches these, so both spellings stand.
                written = given or (exposed if "name" in attributes.options() else "")
                for spelling in [written] if written else [plain, _renamed(plain, rule)]:
                    if held or f"{name}.{spelling}" not in self.table.entries:
                        self.table.entries[f"{name}.{spelling}"] = Definition("property", type=held, span=member.span)
            elif "classattr" in attributes:
                literal = python_literal(field_text(member.node, "value"), leading_zero_is_octal=False)
                self.table.entries[f"{name}.{exposed}"] = Definition("constant", value=literal, span=member.span)
            elif member.kind == "function_item":
                callables.setdefault("__call__" if "call" in attributes else exposed, []).append(member)
        for exposed, functions in callables.items():
            is_static = "staticmethod" in functions[0].attributes or "classmethod" in functions[0].attributes
            self.table.entries[f"{name}.{exposed}"] = self._callable(
                "static" if is_static else "method", functions, owner
            )
        if callables.keys() & {"__getattr__", "__getattribute__"}:
            self.table.open.add(name)


def _inside(item: Item) -> Iterator[Item]:
    for node, attributes in attributed(item.code, field(item.node, "body")):
        yield Item(node.type, own_name(node), node, attributes, item.code, item.module)


def _has_variant_classes(item: Item) -> bool:
    return item.kind == "enum_item" and any(field(variant.node, "body") for variant in _inside(item))


def _renamed(name: str, rule: str) -> str:
    words = re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z\d]+", name)
    pascal = "".join(word.capitalize() for word in words)
    return {
        "lowercase": name.lower(),
        "UPPERCASE": name.upper(),
        "PascalCase": pascal,
        "camelCase": pascal[:1].lower() + pascal[1:],
        "snake_case": "_".join(words).lower(),
        "SCREAMING_SNAKE_CASE": "_".join(words).upper(),
        "kebab-case": "-".join(words).lower(),
        "SCREAMING-KEBAB-CASE": "-".join(words).upper(),
    }.get(rule, name)
