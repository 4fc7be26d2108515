"""How much of a tree is read, and what a definition holds beyond its listing."""

import subprocess
import sys

import pytest

from pincheck.bindings.find import compiled_module, has_compiled_code, top_level_modules
from pincheck.bindings.headers import read_headers
from pincheck.model.signature import Kind
from pincheck.model.span import Span
from pincheck.sources.memory import MemoryTree
from tests.support.bindings import CASES, read_case


class WatchedTree(MemoryTree):
    def __init__(self, files):
        super().__init__(files)
        self.fetched = set()

    def digest(self, path):
        return MemoryTree({path: self._files[path]}).digest(path)

    def read(self, path):
        self.fetched.add(path)
        return super().read(path)

    def prefetch(self, paths):
        self.fetched.update(paths)


def case(name):
    return read_case(CASES / f"{name}.txt")[0]


def large_tree():
    files = {f"kernels/group{n % 40}/kernel{n}.cpp": f"void kernel{n}() {{}}" for n in range(2000)}
    for part in ("tensor", "device"):
        files[f"python/{part}.h"] = f"void bind_{part}(nb::module_& m);"
        files[f"bound/{part}.cpp"] = f'void bind_{part}(nb::module_& m) {{ m.def("{part}_count", []() {{}}); }}'
    files["python/module.cpp"] = """#include "tensor.h"
        #include "device.h"
        NB_MODULE(_core, m) { bind_tensor(m.def_submodule("tensor")); bind_device(m.def_submodule("device")); }"""
    return files


def test_a_large_tree_is_read_only_for_the_submodule_asked():
    tree = WatchedTree(large_tree())
    module = compiled_module(tree, "big._core.tensor")
    assert module.find("big._core.tensor.tensor_count").signatures
    assert not module.is_open("big._core.tensor")
    assert tree.fetched == {"python/module.cpp", "python/tensor.h", "python/device.h", "bound/tensor.cpp"}
    assert module.find("big._core.device.device_count").signatures


def test_a_cython_module_needs_only_its_own_files():
    tree = WatchedTree(large_tree() | {"setup.py": "", "pkg/a.pyx": "def f(): pass", "pkg/b.pyx": ""})
    assert compiled_module(tree, "pkg.a").find("pkg.a.f")
    assert tree.fetched == {"pkg/a.pyx"}


def test_crates_that_do_not_use_pyo3_are_not_read():
    tree = WatchedTree(
        {
            "Cargo.toml": '[dependencies]\nengine = { path = "engine" }',
            "src/lib.rs": """use engine::*;
                #[pyfunction] fn f() -> Plan {}
                #[pymodule] fn fast(m: &Bound<PyModule>) { m.add_wrapped(wrap_pyfunction!(f)); }""",
            "engine/Cargo.toml": "",
            "engine/src/plan.rs": "pub struct Plan;",
        }
    )
    assert compiled_module(tree, "fast").find("fast.f").signatures
    assert "engine/src/plan.rs" not in tree.fetched


@pytest.mark.parametrize(
    ("name", "module", "symbol"),
    [
        ("pybind/helpers", "_core", "io.load"),
        ("cython/classes", "pkg._core", "Packer"),
        ("pyo3/classes", "fast", "Shape"),
    ],
)
def test_a_second_run_reads_no_source(name, module, symbol):
    first = compiled_module(WatchedTree(case(name)), module).find(f"{module}.{symbol}")
    tree = WatchedTree(case(name))
    assert compiled_module(tree, module).find(f"{module}.{symbol}") == first
    assert first.signatures
    assert not tree.fetched


def test_asking_loads_no_parser_until_one_is_needed():
    code = "import sys, pincheck.bindings.find; print({'tree_sitter', 'Cython'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("name", "module", "symbol", "span"),
    [
        ("pybind/helpers", "_core", "FloatGrid.fill", Span("python/grids.cpp", 5)),
        ("pybind/preprocessor", "_core", "Options.to_cpu", Span("main.cpp", 15)),
        ("capi/static_types", "fast", "Writer", Span("writer.c", 2)),
        ("cython/classes", "pkg._core", "Packer.pack", Span("pkg/_packer.pxi", 4)),
        ("cython/partly_generated", "pkg.loss", "plain", Span("pkg/loss.pyx.tp", 4)),
        ("pyo3/macros", "fast", "Branch.child", Span("src/lib.rs", 5)),
        ("pyo3/macros", "fast", "Branch.resize", Span("src/macros.rs", 8)),
    ],
)
def test_a_signature_points_at_where_it_is_written(name, module, symbol, span):
    (signature,) = compiled_module(MemoryTree(case(name)), module).find(f"{module}.{symbol}").signatures
    assert signature.span == span


def test_a_cpp_name_is_a_hint_and_never_a_keyword():
    (signature,) = compiled_module(MemoryTree(case("pybind/annotations")), "_core").find("_core.unnamed").signatures
    assert [(p.name, p.hint, p.kind) for p in signature.parameters] == [
        (None, "left", Kind.POSITIONAL_ONLY),
        (None, "right", Kind.POSITIONAL_ONLY),
    ]


def test_a_module_may_fill_the_package_that_imports_it():
    module = compiled_module(MemoryTree(case("pybind/fills_its_package")), "pkg.ext")
    assert module.find("pkg.read").signatures[0].render("read") == "read(path)"


def test_a_header_parameter_has_its_enum_for_a_type():
    tree = MemoryTree({"a.h": "typedef enum kind_t { A } kind_t; typedef kind_t other_t; void f(other_t kind);"})
    assert read_headers(tree, ["a.h", "absent.h"], "lib").find("lib.f").signatures[0].parameters[0].type == "kind_t"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("builds/maturin", ["fast_json"]),
        ("capi/arguments", ["fast"]),
        ("builds/meson", ["pkg"]),
        ("cython/classes", []),
    ],
)
def test_top_level_modules(name, expected):
    assert list(top_level_modules(MemoryTree(case(name)))) == expected


def test_a_tree_of_python_alone_has_nothing_compiled():
    tree = WatchedTree({"setup.py": "", "pkg/__init__.py": ""})
    assert not has_compiled_code(tree)
    assert compiled_module(tree, "pkg") is None
    assert not tree.fetched


@pytest.mark.parametrize("body", ["    return größe", "    return f(\n1)", '    """Text\ndef not_one(a):\n"""'])
def test_cython_bodies_are_passed_over_and_lines_stay(body):
    text = (
        f"\ndef first(größe,\n          b=(1, 2)):  # why\n{body}\n\ncpdef int second(int λ) except -1:\n    return λ\n"
    )
    module = compiled_module(MemoryTree({"fast.pyx": text.encode()}), "fast")
    assert list(module.members("fast")) == ["first", "second"] and not module.is_open("fast")
    assert module.find("fast.second").span.line == text[: text.index("cpdef")].count("\n") + 1
    assert [p.name for p in module.find("fast.first").signatures[0].parameters] == ["größe", "b"]
