"""Python's C API: module definitions, method tables and type objects."""

import re
from functools import partial

from tree_sitter import Node

from pincheck.bindings.capi_signatures import all_known, callable_signatures, constructor_signatures
from pincheck.bindings.cpp.lookup import Written, find_bodies
from pincheck.bindings.cpp.machine import Machine
from pincheck.bindings.cpp.operands import NAMES, has_own_error, literal_of, place_of
from pincheck.bindings.cpp.tables import Fields, bare, fields_of, initial_value, is_null, rows_of, string_of
from pincheck.bindings.cpp.values import Call, Expression, Scope, Value
from pincheck.bindings.syntax import field, field_text, parts, text_of
from pincheck.model.definition import Definition, DefinitionKind

_MODULE = ("m_base", "m_name", "m_doc", "m_size", "m_methods", "m_slots")
_METHOD = ("ml_name", "ml_meth", "ml_flags", "ml_doc")
_SPEC = ("name", "basicsize", "itemsize", "flags", "slots")
_TYPE = (
    "ob_base",
    *re.sub(
        r"\w+",
        r"tp_\g<0>",
        "name basicsize itemsize dealloc vectorcall_offset getattr setattr as_async repr as_number as_sequence"
        " as_mapping hash call str getattro setattro as_buffer flags doc traverse clear richcompare weaklistoffset"
        " iter iternext methods members getset base dict descr_get descr_set dictoffset init alloc new",
    ).split(),
)
_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
# By the start of a slot's name: the special methods that it may add.
_SPECIAL = {
    ("tp_iter",): "iter next",
    ("tp_call", "tp_vectorcall"): "call",
    ("tp_descr",): "get set delete",
    ("tp_as_async", "am_"): "await aiter anext",
    ("tp_as_buffer", "bf_"): "buffer release_buffer",
    ("tp_as_sequence", "tp_as_mapping", "sq_", "mp_"): "len getitem setitem delitem contains add iadd mul rmul imul",
    ("tp_as_number", "nb_"): "neg pos abs bool invert int float index " + re.sub(r"(\w+)", r"\1 r\1 i\1", _ARITHMETIC),
}
_ADDS = re.compile(r"_?PyModule_Add(Object|ObjectRef|(Int|String)Constant)?|Py(Dict_SetItem|Object_SetAttr)String")
_BUILTIN = re.compile(r"Py(Dict|List|Tuple|Set|Long|Float|Unicode|Bytes|BaseObject)_Type")
_BUILTIN_NAMES = {"Long": "int", "Unicode": "str", "BaseObject": "object"}


class CApi:
    def __init__(self, machine: Machine, module: Scope) -> None:
        self.machine, self.table, self.module = machine, machine.table, module
        self._modules: dict[str, Scope] = {}
        # A type's fields may still be assigned after it is added, so types are read last.
        self._added: list[tuple[Scope, str | None, Value, Call]] = []
        self._classes: dict[str, str] = {}
        self._given_bases: dict[str | None, Value] = {}
        self._sets_attributes = False

    def function(self, call: Call) -> Value:
        scope = call.argument(0)
        if call.name in ("PyModule_Create", "PyModule_Create2", "PyModuleDef_Init", "PyModule_FromDefAndSpec"):
            return self._create(scope)
        if not isinstance(scope, Scope):
            self._sets_attributes |= call.name.startswith("PyObject_SetAttr")
            if call.name.startswith("PyModule_Add"):
                # The module was lost from sight on the way here.
                self.machine.escape(self.module, *self._modules.values())
            return None
        if call.name == "PyModule_GetDict":
            return scope
        if _ADDS.fullmatch(call.name) and (name := string_of(call.argument(1))):
            self._added.append((scope, name, call.argument(2), call))
        elif _ADDS.fullmatch(call.name) and (table := _indexed(call.argument(1), "ml_name")):
            self._methods(scope.name, table, "function")
        elif call.name == "PyModule_AddType" or (_ADDS.fullmatch(call.name) and _indexed(call.argument(2))):
            # A name that is computed in such a loop is most likely the type's own.
            self.machine.escape(*([scope] if len(call.arguments) > 2 else []))
            self._added += [(scope, None, value, call) for value in self._each(call.arguments[-1])]
        elif call.name == "PyModule_AddFunctions":
            self._methods(scope.name, call.argument(1), "function")
        else:
            return None
        return call

    def method(self, receiver: Value, call: Call) -> Value:
        return None

    def assign(self, target: Value, value: Value, at: Expression) -> Value:
        return None

    def finish(self) -> None:
        if self._added:
            self._sets_attributes |= any(re.search("tp_dict|PyType_GetDict", text_of(b)) for b in self.machine.bodies)
        types: list[tuple[str, Fields, Call]] = []
        for scope, name, value, call in self._added:
            slots = self._slots(value)
            written = string_of(slots.values.get("tp_name")) if slots else None
            name = name or (written or "").rpartition(".")[2]
            if not name or "." in name or name == "__getattr__":
                self.machine.escape(scope)
            elif slots and scope.name:
                self._classes.setdefault(written or name, scope.member(name))
                types.append((scope.member(name), slots, call))
                if isinstance(value, Expression) and place_of(bare(value.node)) in self.machine.handed_on:
                    self.table.open.add(scope.member(name))
            elif scope.name and scope.member(name) != (value.name if isinstance(value, Scope) else ""):
                self.table.entries[scope.member(name)] = self._constant(scope.member(name), value, call)
        for name, slots, call in types:
            self._class(name, slots, call)

    def _each(self, value: Value) -> list[Value]:
        """Every item of an array that a loop goes through, or else the value alone."""
        array = initial_value(_indexed(value))
        if not array or array.node.type != "initializer_list" or has_own_error(array.node):
            return [value]
        return [Expression(item, array.frame) for item in parts(array.node) if not is_null(item)]

    def _create(self, definition: Value) -> Scope:
        fields = self._with_assignments(definition, fields_of(definition, _MODULE))
        last = (string_of(fields.values.get("m_name")) or "").rpartition(".")[2]
        if last in self._modules:
            return self._modules[last]
        scope = self.module
        if self._modules and last != self.module.name.rpartition(".")[2]:
            scope = Scope(self.module.member(last) if last else "", self.module.module)
            self.table.entries.update({scope.name: Definition("module")} if last else {})
        self._modules[last] = scope
        if not fields.is_whole:
            self.machine.escape(scope)
        if "m_methods" in fields.values:
            self._methods(scope.name, fields.values["m_methods"], "function")
        for row in rows_of(fields.values["m_slots"], ("slot", "value")) if "m_slots" in fields.values else ():
            slot, function = row.values.get("slot"), row.values.get("value")
            if slot and text_of(slot.node) not in ("Py_mod_exec", "Py_mod_create"):
                continue
            bodies = find_bodies(Written(text_of(bare(function.node)), function.frame.context), 1) if function else []
            if not bodies:
                self.machine.escape(scope)
            for body in bodies:
                self.machine.run(body, [scope])
        return scope

    def _with_assignments(self, variable: Value, fields: Fields) -> Fields:
        prefix = place_of(bare(variable.node)) + "." if isinstance(variable, Expression) else "?"
        assigned = {place[len(prefix) :]: v for place, v in self.machine.globals.items() if place.startswith(prefix)}
        # An assigned value that is not an expression still shows that the slot is set.
        values = {name: v.at if isinstance(v, Call) else v for name, v in assigned.items()}
        known = {name: v for name, v in values.items() if isinstance(v, Expression) and not is_null(v.node)}
        lost = any(values[name] is None for name in values if re.search("methods|members|getset|base|init|new", name))
        return Fields(fields.values | known, fields.is_whole and not lost)

    def _slots(self, value: Value) -> Fields | None:
        """None unless it is a type."""
        if isinstance(value, Expression) and (bare(value.node).type in (*NAMES, "field_expression")):
            value = self.machine.globals.get(place_of(bare(value.node)), value)
        if isinstance(value, Call) and value.name.startswith("PyType_From"):
            index = {"PyType_FromModuleAndSpec": 1, "PyType_FromMetaclass": 2}.get(value.name, 0)
            return self._spec(value.argument(index), value.argument(index + 1), len(value.arguments) > index + 1)
        initial = initial_value(value)
        if not initial or initial.node.type != "initializer_list":
            return None
        fields = self._with_assignments(value, fields_of(initial, _TYPE))
        return fields if "tp_name" in fields.values and string_of(fields.values["tp_name"]) else None

    def _spec(self, spec: Value, bases: Value, has_bases: bool) -> Fields:
        fields = fields_of(spec, _SPEC)
        rows = rows_of(fields.values.get("slots"), ("slot", "pfunc"))
        values = {"tp_" + name: value for name, value in fields.values.items()}
        for row in rows:
            if "slot" in row.values and "pfunc" in row.values:
                values[text_of(row.values["slot"].node).removeprefix("Py_")] = row.values["pfunc"]
        if isinstance(bases, Call) and bases.name == "PyTuple_Pack" and len(bases.arguments) == 2:
            bases = bases.argument(1)
        if has_bases and not (isinstance(bases, Expression) and is_null(bases.node)):
            self._given_bases[string_of(values.get("tp_name"))] = bases
        return Fields(values, fields.is_whole and all(row.is_whole for row in rows))

    def _constant(self, name: str, value: Value, call: Call) -> Definition:
        if isinstance(value, Scope) and value.name:
            return Definition("alias", type=value.name, span=call.span)
        if isinstance(value, Call) and value.name.startswith("PyErr_NewException"):
            self.table.open.add(name)
            return Definition("class", bases=("builtins.BaseException",), span=call.span)
        literal = literal_of(parts(call.at.node)[-1]) if call.name.endswith("Constant") else None
        return self.table.constant(name, literal, call.span)

    def _class(self, name: str, slots: Fields, call: Call) -> None:
        values = slots.values
        base = self._base(values["tp_base"]) if "tp_base" in values else None
        if (written_name := string_of(values.get("tp_name"))) in self._given_bases:
            base = self._base(self._given_bases[written_name])
        getter = text_of(bare(values["tp_getattro"].node)) if "tp_getattro" in values else "PyObject_GenericGetAttr"
        is_dynamic = getter != "PyObject_GenericGetAttr" or values.keys() & {"tp_getattr", "tp_dictoffset", "tp_bases"}
        has_dict = "tp_flags" in values and "MANAGED_DICT" in text_of(values["tp_flags"].node)
        if is_dynamic or has_dict or base == "" or self._sets_attributes or not slots.is_whole:
            self.table.open.add(name)
        where = values.get("tp_name", call.at)
        span, bases = where.frame.span(where.node), (base,) if base else ()
        makers = (values.get("tp_new"), values.get("tp_init")) if slots.is_whole else (None, None)
        self.table.entries[name] = lambda: Definition("class", constructor_signatures(*makers), bases, span=span)
        for starts, specials in _SPECIAL.items():
            if any(slot.startswith(starts) for slot in values):
                self.table.entries |= {f"{name}.__{special}__": Definition("method") for special in specials.split()}
        if "tp_methods" in values:
            self._methods(name, values["tp_methods"], "method")
        for slot in ("tp_members", "tp_getset"):
            for row in rows_of(values[slot], ("name",)) if slot in values else ():
                if member := self._row_name(name, row, "name"):
                    written = row.values["name"]
                    self.table.entries[member] = Definition("property", span=written.frame.span(written.node))

    def _base(self, value: Value) -> str:
        if isinstance(value, Expression) and (builtin := _BUILTIN.fullmatch(text_of(bare(value.node)))):
            return "builtins." + _BUILTIN_NAMES.get(builtin[1], builtin[1].lower())
        slots = self._slots(value)
        return self._classes.get(string_of(slots.values.get("tp_name")) or "", "") if slots else ""

    def _row_name(self, owner: str, row: Fields, column: str) -> str:
        name = string_of(row.values.get(column))
        if not name or not row.is_whole or name in ("__getattr__", "__dictoffset__", "__dict__"):
            self.table.open.add(owner)
        return f"{owner}.{name}" if owner and name and name.isidentifier() else ""

    def _methods(self, owner: str, table: Value, kind: DefinitionKind) -> None:
        by_name: dict[str, list[Fields]] = {}
        for row in rows_of(table, _METHOD):
            if name := self._row_name(owner, row, "ml_name"):
                by_name.setdefault(name, []).append(row)
        for name, rows in by_name.items():
            self.table.entries[name] = partial(_callable, rows, kind)


def _indexed(value: Value, member: str = "") -> Expression | None:
    """The array in `array[index]` or `array[index].member`, where the index is a variable."""
    if not isinstance(value, Expression):
        return None
    node: Node | None = bare(value.node)
    if member:
        node = field(node, "argument") if field_text(node, "field") == member else None
    is_loop = node and node.type == "subscript_expression" and re.search(r"\[\s*[a-z_]\w*\s*\]$", text_of(node))
    array = field(node, "argument") if is_loop else None
    return Expression(array, value.frame) if array else None


def _callable(rows: list[Fields], kind: DefinitionKind) -> Definition:
    """Arms of an `#if` may list a name more than once."""
    flags = [text_of(row.values["ml_flags"].node) if "ml_flags" in row.values else "" for row in rows]
    each = [
        callable_signatures(row.values["ml_name"], row.values.get("ml_meth"), f)
        for row, f in zip(rows, flags, strict=True)
    ]
    name = rows[0].values["ml_name"]
    is_static = re.search("METH_(STATIC|CLASS)", flags[0])
    return Definition("static" if is_static else kind, all_known(each), span=name.frame.span(name.node))
