"""Source that is cut, deep or multiplies itself gives no crash, and no name is taken for gone."""

import random

import pytest

from fuzz.bindings import READERS, mutate, read
from pincheck.bindings import syntax
from pincheck.bindings.find import compiled_module
from pincheck.sources.memory import MemoryTree
from tests.support.bindings import CASES, module_listing, read_case


def rust(items, body):
    return {"Cargo.toml": "", "src/lib.rs": f'{items} #[pymodule] fn m(m: &M) {{ m.add("A", 1); {body} }}'}


def cpp(items, body):
    return {"m.cpp": f'{items}\nPYBIND11_MODULE(m, m) {{ m.attr("A") = 1; {body} }}'}


NOT_UNDERSTOOD = {
    "c++ recursion": cpp("void again(py::module& m) { again(m); again(m); }", "again(m);"),
    "c++ lambda that calls itself": cpp("", "auto again = [&](int n) { again(n); again(n); other(m); }; again(1);"),
    "c++ nesting": cpp("", "{" * 3000 + 'm.attr("B") = 2;' + "}" * 3000),
    "c++ macros that double": cpp("\n".join(f"#define M{n}(x) M{n + 1}(x) M{n + 1}(x)" for n in range(60)), "M0(m);"),
    "c++ syntax": cpp("", 'm.def("f", [](int a { @ );'),
    "rust recursion": rust("fn again(m: &M) { again(m); again(m); }", "again(m);"),
    "rust nesting": rust("", "{" * 3000 + 'm.add("B", 2);' + "}" * 3000),
    "rust macro that never ends": rust("macro_rules! a { ($m:ident) => { a!($m); } }", "a!(m);"),
    "rust helper defined many times": rust("fn again(m: &M) { again(m) }" * 300, "again(m);"),
    "rust import of itself": rust("use self::A as B; use self::B as A; use self::*;", "m.add_class::<A>();"),
    "rust syntax": rust("", 'm.add(@ "B" 2);'),
    "cython syntax": {"m.pyx": "A = 1\ndef f(:\n"},
    "cython brackets": {"m.pyx": "A = 1\nB = " + "(" * 50_000 + ")" * 50_000},
    "cython operators": {"m.pyx": "A = 1\nB = " + "not " * 200_000 + "1"},
    "cython lambdas": {"m.pyx": "A = 1\nB = [" + "lambda a, b: " * 50_000 + "1]"},
    "cython include that is no file name": {"m.pyx": 'A = 1\ninclude "\\ud800.pxi"'},
    "file past the size limit": {"m.pyx": 'A = 1\ninclude "b.pxi"', "b.pxi": "B = 1\n" * 600_000},
}


@pytest.mark.parametrize("name", NOT_UNDERSTOOD)
def test_the_module_is_open(name):
    module = compiled_module(MemoryTree(NOT_UNDERSTOOD[name]), "m")
    assert module.is_open("m")
    assert module.find("m.A").kind == "constant"


def test_text_that_takes_too_long_to_parse_is_one_error(monkeypatch):
    source = b"int a;" * 5000
    assert len(syntax.parse("c", source).children) == 5000
    monkeypatch.setattr(syntax, "BASE_SECONDS", -10)
    assert [node.type for node in syntax.parse("c", source).children] == ["ERROR"]
    assert not syntax.parse("c", b"int b;").has_error


def test_a_function_that_parses_its_arguments_in_very_many_ways_has_no_signature():
    files, _ = read_case(CASES / "capi" / "short_keyword_lists.txt")
    call = 'PyArg_ParseTupleAndKeywords(args, kwargs, "y*|O", kwlist, &source);'
    tree = MemoryTree({"fast.c": files["fast.c"].replace(call, call * 100)})
    assert "function spare(?)" in module_listing(tree, "fast")


def test_files_that_include_each_other_are_read_once():
    tree = MemoryTree({"m.pyx": 'include "a.pxi"', "a.pxi": 'include "m.pyx"\nA = 1'})
    assert module_listing(tree, "m") == ["module m", "constant A = 1"]


@pytest.mark.parametrize("name", ["pybind/classes", "capi/heap_types", "pyo3/functions"])
def test_a_cut_file_loses_no_name_from_a_closed_module(name):
    files, expected = read_case(CASES / f"{name}.txt")
    ((module, _),), path = expected.items(), list(files)[-1]
    whole = set(compiled_module(MemoryTree(files), module).members(module))
    for end in range(0, len(files[path]), 23):
        found = compiled_module(MemoryTree(files | {path: files[path][:end]}), module)
        assert not found or found.is_open(module) or set(found.members(module)) == whole, end


@pytest.mark.parametrize("reader", READERS)
def test_mangled_source_is_listed(reader):
    rng = random.Random(0)
    for path in sorted((CASES / reader).iterdir()):
        files, modules = read_case(path)
        for name in files:
            assert all(read(reader, files | {name: mutate(files[name], list("({<,;"), rng)}, modules))
