"""pybind11 and nanobind, whose calls are nearly the same."""

import re
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from pincheck.bindings.cpp.callees import Result, callee_of, field_type, result_of
from pincheck.bindings.cpp.lookup import Type, Written, find_bodies, resolve, template_arguments, without_local_aliases
from pincheck.bindings.cpp.machine import Machine
from pincheck.bindings.cpp.names import last_segment
from pincheck.bindings.cpp.operands import has_own_error, literal_of
from pincheck.bindings.cpp.values import Attribute, Call, Expression, Keyword, Scope, Value
from pincheck.bindings.pybind_generated import container_constructors, container_methods, enum_members, operator_names
from pincheck.bindings.pybind_signatures import Overload, signature_of
from pincheck.bindings.syntax import text_of
from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.span import Span

_CLASSES = ("class_", "classh", "bind_vector", "bind_map")
_ENUMS = ("enum_", "native_enum")
_EXCEPTIONS = ("exception", "register_exception", "register_local_exception")
_CONSTRUCTORS = ("init", "init_alias", "init_implicit", "new_")
_HOLDER = re.compile(r".*(_ptr|[Hh]older|Ptr|^ref)$")
_CLASS_OPTIONS = re.compile(
    r"(?i).*(doc|buffer_protocol|module_local|is_final|multiple_inheritance|is_weak_referenceable|intrusive_ptr"
    r"|is_generic|sig\b|supplement|release_gil|never_destruct|polic)"
)


class _Class(Struct):
    name: str
    call: Call
    types: tuple[Written, ...]
    constructors: list[Overload] = []
    bases: list[str] = []
    values: list[str] = []


class Pybind:
    def __init__(self, machine: Machine, module: str, is_nanobind: bool) -> None:
        self.machine, self.table, self.module, self.is_nanobind = machine, machine.table, module, is_nanobind
        self._classes: dict[str, _Class] = {}
        self._overloads: dict[str, list[Overload]] = {}
        self._scopes: dict[str, Scope] = {module: Scope(module, module)}
        self._types: dict[str, Type | None] = {}

    def function(self, call: Call) -> Value:
        first, second = call.argument(0), call.argument(1)
        if call.name in ("arg", "arg_v") and "std::" not in call.callee.text:
            if not call.arguments or isinstance(first, str):
                default = self._default(second) if call.name == "arg_v" else None
                return Keyword(first if isinstance(first, str) else None, default)
        elif call.name in (*_CLASSES, *_ENUMS, *_EXCEPTIONS) and call.arguments:
            return self._declare_class(call)
        elif call.name in ("import", "import_") and isinstance(first, str):
            return self._scopes.setdefault(first, Scope(first, first))
        elif call.name in ("module", "module_", "create_extension_module") and isinstance(first, str):
            return self._scopes[self.module]
        elif call.name in ("type", "of", "handle_of") and not call.arguments:
            types = template_arguments(last_segment(call.callee.text), call.callee.context)
            return self._scopes.get(self._registered(types[0])) if types else None
        elif call.name in ("setattr", "getattr") and isinstance(first, Scope):
            attribute = self._attribute(first, second)
            return self.assign(attribute, call.argument(2), call.at) if call.name == "setattr" else attribute
        elif call.name in (*_CONSTRUCTORS, "pickle", "cpp_function"):
            return call
        return None

    def method(self, receiver: Value, call: Call) -> Value:
        if isinstance(receiver, Keyword):
            return receiver
        if isinstance(receiver, Attribute) and receiver.name and call.name.startswith(("def", "attr")):
            # Something that this module did not define, or not in a way that was understood.
            receiver = Scope(receiver.scope.member(receiver.name), receiver.scope.module)
            self.machine.escape(receiver)
            return receiver
        if not isinstance(receiver, Scope):
            return None
        first = call.argument(0)
        if call.name == "attr":
            return self._attribute(receiver, first)
        if call.name == "doc":
            return Attribute(receiver, "__doc__")
        if call.name == "def_submodule":
            name = self._define(receiver, first, Definition("module", span=call.span))
            return self._scopes.setdefault(name, Scope(name, name or receiver.module))
        if call.name in ("def", "def_static"):
            self._def(receiver, call)
        elif re.fullmatch(r"def_(prop\w+|r[ow](_static)?|read(only|write)\w*)", call.name):
            if name := self._define(receiver, first, Definition("property")):
                self.table.entries[name] = partial(self._property, call)
        elif call.name in ("value", "export_values") and receiver.name in self._classes:
            self._enumerate(receiver, call)
        elif call.name == "add_object":
            self.assign(Attribute(receiver, first if isinstance(first, str) else None), call.argument(1), call.at)
        elif call.name not in ("def_buffer", "finalize", "is_valid", "is_none"):
            return None
        if has_own_error(call.at.node):
            self.machine.escape(receiver)
        return receiver

    def assign(self, target: Value, value: Value, at: Expression) -> Value:
        if isinstance(target, Keyword):
            return replace(target, default=literal_of(at.node) or " ".join(text_of(at.node).split()))
        if isinstance(target, Scope):
            target = Attribute(self._scopes.get(target.name.rpartition(".")[0], target), target.name.rpartition(".")[2])
        if not isinstance(target, Attribute):
            return None
        span, symbol = at.frame.span(at.node), target.scope.member(target.name or "")
        if isinstance(value, Attribute) and value.name and value.scope.member(value.name) in self.table.entries:
            value = Scope(value.scope.member(value.name), value.scope.module)
        if isinstance(value, Scope) and value.name:
            if value.name != symbol:
                self._define(target.scope, target.name, Definition("alias", type=value.name, span=span))
        elif name := self._define(target.scope, target.name, self.table.constant(symbol, literal_of(at.node), span)):
            self._overloads.pop(name, None)
            if target.name in ("__init__", "__new__", "__getattr__"):
                self.machine.escape(target.scope)
        return target

    def finish(self) -> None:
        for declared in self._classes.values():
            self._find_bases(declared)
        for declared in self._classes.values():
            self.table.entries[declared.name] = partial(self._class, declared)

    def _default(self, value: Value) -> str:
        if isinstance(value, Expression):
            return literal_of(value.node) or " ".join(text_of(value.node).split())
        return (
            repr(value)
            if isinstance(value, str)
            else "None"
            if isinstance(value, Call) and value.name == "none"
            else "..."
        )

    def _attribute(self, scope: Scope, name: Value) -> Value:
        if not isinstance(name, str):
            return Attribute(scope, None)
        if name == "__dict__":
            self.machine.escape(scope)
        return self._scopes.get(scope.member(name)) or Attribute(scope, name)

    def _define(self, scope: Scope, name: Value, definition: Definition) -> str:
        """Its absolute name. That is empty, and the scope is open, if the name is computed."""
        if not isinstance(name, str) or not name or "." in name:
            self.machine.escape(scope)
            return ""
        if scope.name:
            self.table.entries[scope.member(name)] = definition
        if name in ("__getattr__", "__getattribute__"):
            self.machine.escape(scope)
        return scope.member(name)

    def _declare_class(self, call: Call) -> Value:
        parent = call.argument(0)
        if not isinstance(parent, Scope):
            # Its scope came from code that was not followed, and was marked open there.
            return Scope("", self.module)
        if len(call.arguments) == 1:
            return parent
        name = self._define(parent, call.argument(1), Definition("class", span=call.span))
        scope = Scope(name, parent.module)
        if not name:
            return scope
        self._scopes[name] = scope
        if call.name in _EXCEPTIONS:
            self.machine.escape(scope)
            return scope
        types = template_arguments(last_segment(call.callee.text), call.callee.context)
        if name in self._classes:
            # Arms of an `#if`, which share the members that follow.
            return scope
        self._classes[name] = _Class(name, call, types)
        generated = (
            enum_members(self.is_nanobind) if call.name in _ENUMS else container_methods(call.name, self.is_nanobind)
        )
        for member, definition in generated.items():
            self._define(scope, member, replace(definition, span=call.span))
        return scope

    def _def(self, scope: Scope, call: Call) -> None:
        first, owner = call.argument(0), self._classes.get(scope.name)
        if isinstance(first, Call) and first.name not in _CONSTRUCTORS and not operator_names(first):
            first = self._result(first)
        if isinstance(first, Call) and first.name in _CONSTRUCTORS:
            if owner and owner.types:
                owner.constructors.append(Overload(call, first, call.arguments[1:], False, owner.types[0]))
            else:
                self.machine.escape(scope)
        elif not isinstance(first, str) and (names := operator_names(first)):
            for name in names:
                self._define(scope, name, Definition("method", span=call.span))
                self._overloads.setdefault(scope.member(name), []).append(Overload(call, None, (None,), True))
        else:
            is_method = owner is not None and call.name == "def"
            overload = Overload(call, call.argument(1), call.arguments[2:], is_method)
            if owner and first == "__init__":
                owner.constructors.append(overload)
                return
            earlier = self.table.entries.get(scope.member(str(first)))
            kind: DefinitionKind = "method" if is_method else "static" if owner else "function"
            if name := self._define(scope, first, Definition(kind)):
                self._overloads.setdefault(name, []).append(overload)
                if isinstance(earlier, Definition) and earlier.kind == "method":
                    self._overloads[name].append(Overload(call, None, (None,), True))
                self.table.entries[name] = partial(self._callable, kind, self._overloads[name], call.span)

    def _result(self, call: Call) -> Value:
        """Of a helper that makes a constructor, the pickling pair or a name."""
        functions = find_bodies(call.callee, len(call.arguments))
        types = template_arguments(last_segment(call.callee.text), call.callee.context)
        return self.machine.run(functions[0], call.arguments, types) if len(functions) == 1 else None

    def _enumerate(self, scope: Scope, call: Call) -> None:
        declared = self._classes[scope.name]
        if call.name == "value":
            if self._define(scope, call.argument(0), Definition("constant", type=scope.name, span=call.span)):
                declared.values.append(str(call.argument(0)))
            return
        parent = Scope(scope.name.rpartition(".")[0], scope.module)
        for value in declared.values:
            self._define(parent, value, Definition("alias", type=scope.member(value), span=call.span))
        if scope.name in self.machine.escaped:
            self.machine.escape(parent)

    def _callable(self, kind: DefinitionKind, overloads: list[Overload], span: Span) -> Definition:
        if len(overloads) > 1 and any(overload.call.at.frame.is_conditional for overload in overloads):
            return Definition(kind, span=span)
        signatures = [signature_of(overload, self._class_of) for overload in overloads]
        known = tuple(signature for signature in signatures if signature)
        return Definition(kind, known if len(known) == len(overloads) else (), span=known[0].span if known else span)

    def _property(self, call: Call) -> Definition:
        getter = callee_of(call.argument(1)) if "prop" in call.name else None
        result = result_of(getter) if getter else field_type(call.argument(1))
        return Definition("property", type=self._class_of(result) if result else "", span=call.span)

    def _class(self, declared: _Class) -> Definition:
        call = declared.call
        if call.name in _ENUMS:
            base = call.argument(2) if call.name == "native_enum" else "enum.Enum" if self.is_nanobind else None
            options = {option.name for option in call.arguments if isinstance(option, Call)}
            if base and options & {"is_arithmetic", "is_flag"}:
                base = "enum." + "Int" * ("is_arithmetic" in options) + ("Flag" if "is_flag" in options else "Enum")
            return Definition("enum", bases=(base,) if isinstance(base, str) else (), span=call.span)
        written = self._callable("class", declared.constructors, call.span).signatures
        generated = (replace(s, span=call.span) for s in container_constructors(call.name, self.is_nanobind))
        # Code that was not understood may have added a constructor.
        is_whole = declared.name not in self.machine.escaped and len(written) == len(declared.constructors)
        signatures = (*generated, *written) if is_whole else ()
        return Definition("class", signatures, tuple(declared.bases), span=call.span)

    def _find_bases(self, declared: _Class) -> None:
        if declared.call.name in _ENUMS:
            return
        is_open = not declared.types
        for option in declared.call.arguments[2:]:
            if isinstance(option, Scope) and option.name:
                declared.bases.append(option.name)
            elif not isinstance(option, str):
                text = option.callee.text if isinstance(option, Call) else ""
                is_open |= not _CLASS_OPTIONS.match(text_of(option.node) if isinstance(option, Expression) else text)
        for written in declared.types[1:] if declared.call.name.startswith("class") else ():
            if _HOLDER.match(last_segment(without_local_aliases(written).text).name):
                continue
            if base := self._registered(written):
                declared.bases.append(base)
            else:
                is_open |= not self._is_trampoline(written, declared)
        if is_open:
            self.table.open.add(declared.name)

    def _is_trampoline(self, written: Written, declared: _Class) -> bool:
        option, own = resolve(written), self._type(declared)
        if not option or not own:
            return False
        if not option.record:
            return bool(_HOLDER.match(option.name))
        bases = [resolve(Written(base, option.record.context)) for base in option.record.entity.bases]
        names = {base.name for base in bases if base} | {last_segment(given.text).name for given in option.arguments}
        return (own.name in names and option.name.lower().startswith("py")) or any(
            b and b.key == own.key for b in bases
        )

    def _type(self, declared: _Class) -> Type | None:
        if declared.name not in self._types:
            self._types[declared.name] = resolve(declared.types[0]) if declared.types else None
        return self._types[declared.name]

    def _registered(self, written: Written) -> str:
        resolved = resolve(written)
        return self._name_of(resolved, last_segment(written.text).name) if resolved else ""

    def _name_of(self, wanted: Type, spelling: str = "") -> str:
        if "?" in wanted.key:
            return ""
        for declared in self._classes.values():
            spelled = last_segment(without_local_aliases(declared.types[0]).text).name if declared.types else ""
            # Resolving every class would read every header. An alias is usually named after its target.
            if spelled and (spelled == spelling or spelled in wanted.name or wanted.name in spelled):
                own = self._type(declared)
                if own and own.key == wanted.key:
                    return declared.name
        return ""

    def _class_of(self, result: Result) -> str:
        name = self._name_of(result.type)
        has_subclass = self.table.unread or any(name in declared.bases for declared in self._classes.values())
        # Both libraries hand out a pointer as the most derived class that they know.
        return name if result.is_exact or not has_subclass else ""
