"""Source as the grammars can parse it, although the headers of Python and of the binders are not at hand."""

import re
from collections.abc import Mapping

from pincheck.bindings.brackets import STRING
from pincheck.bindings.cpp.macros import Macro, expand_file, parse_macro

ENTRY_PREFIX = "PyInit_"
# The C++ grammar cannot read `(Class::*)` in a cast. A pointer to a function pointer is never bound, so it stands in.
MEMBER_POINTER = "(**)"

_STAND_INS = dict(
    parse_macro(line)
    for line in """\
PINCHECK_ENTRY(name) PyInit_##name
PYBIND11_MODULE(name, variable, ...) void PINCHECK_ENTRY(name)(pybind11::module_ variable)
PYBIND11_PLUGIN(name) PyObject* PINCHECK_ENTRY(name)()
NB_MODULE(name, variable) void PINCHECK_ENTRY(name)(nanobind::module_ variable)
PYBIND11_MAKE_OPAQUE(...)
PYBIND11_DECLARE_HOLDER_TYPE(...)
PYBIND11_TYPE(...) __VA_ARGS__
NB_MAKE_OPAQUE(...)
PyMODINIT_FUNC PyObject*
PyVarObject_HEAD_INIT(...) 0,
PyObject_HEAD_INIT(...)
PyObject_HEAD
PyObject_VAR_HEAD
PyDoc_STRVAR(name, ...) static const char* name = ""
PyDoc_STR(text) text
PyModule_AddIntMacro(module, name) PyModule_AddIntConstant(module, #name, name)
PyModule_AddStringMacro(module, name) PyModule_AddStringConstant(module, #name, name)
Py_UNUSED(name) name
Py_BEGIN_ALLOW_THREADS
Py_END_ALLOW_THREADS
_PyCFunction_CAST(function) function
Py_NewRef(object) object
NULL NULL""".splitlines()
)
_KEPT = re.compile(r"Py(Module|Arg|Type|Object|Dict)_[A-Z]\w*|METH_[A-Z]+|Py_(tp|mod)_\w+")
_REPAIR = re.compile(
    f"{STRING}"
    r"|(?P<member>\(\s*(?:\w+(?:<[^();]{0,200}>)?::)+\s*\*\s*\))"
    r"|\b(?P<keyword>class|struct)[ \t]+[A-Z][A-Z0-9_]+(?=[ \t]+(?!final\b)\w+\s*(?:final\b|[:{]))"
    r"|\b(?P<decoration>[A-Z_][A-Z0-9_]*(?:API|EXPORTS?|DLL|INLINE|PUBLIC|EXTERN|CONSTEXPR|NODISCARD|CALL|UNUSED)"
    r"|__(?:host|device|global|forceinline)__)(?=\s+[A-Za-z_])"
    r"|(?P<statement>[;{}]\s*\n[ \t]*[A-Z][A-Z0-9]*_[A-Z0-9_]+(?:\([^\n;{}]*\))?)(?=[ \t]*\n\s*[A-Za-z_}])"
)


def prepare(pieces: list[tuple[str, str]], included: Mapping[str, Macro]) -> str:
    pieces = [piece for piece in pieces if piece[0] != "define" or not _KEPT.match(piece[1])]
    return repair(expand_file(pieces, included, _STAND_INS))


def is_overridable(macro: str) -> bool:
    """Compatibility headers redefine parts of the C API that the readers know by name."""
    return not _KEPT.match(macro)


def repair(code: str) -> str:
    def replace(found: re.Match[str]) -> str:
        if found["member"]:
            return MEMBER_POINTER + "\n" * found[0].count("\n")
        if found["statement"]:
            return found[0] + ";"
        return "" if found["decoration"] else found["keyword"] or found[0]

    return _REPAIR.sub(replace, code)
