import pytest

import pincheck
from tests.support.rules import expect, seen

HEADER = """
typedef enum { COPY_IN = 1, COPY_OUT = 2, COPY_BOTH = 3 MORE } kind_t;
typedef enum { READ = 1, WRITE = 2, RUN = 4 } access_t;
int lk_copy(void* dst, const void* src, size_t size, kind_t kind);
int lk_open(handle_t handle, access_t access, double scale);
typedef enum { NAME = 0, SIZE = 3 } device_info_t;
int lk_ask(device_info_t what);
"""
RULES = 'format = 1\npackage = "link"\n[[library]]\nname = "liblink_core"\nheaders = "include/*.h"\n'
RULES += 'open-enums = "*_info_t"\n'


@pytest.fixture
def linked(project, upstream):
    pin = f'[[tool.pincheck.pin]]\npackage = "link"\nurl = "{upstream.url}"\nfile = "pin.txt"\n'
    commit = upstream.commit({"include/link.h": HEADER.replace("MORE", "")})
    project.write({"pyproject.toml": f'[tool.pincheck]\nrules = ["r.toml"]\n{pin}', "r.toml": RULES, "pin.txt": commit})
    return project


@pytest.mark.parametrize(
    "loading",
    [
        'ctypes.CDLL("liblink-core.so.2", mode=1)',
        "ctypes.cdll.LoadLibrary(NAME)",
        'ctypes.CDLL(os.path.join(os.environ["ROOT"], "lib", NAME))',
        'ctypes.CDLL(f"{os.getcwd()}/liblink-core.so")',
        'ctypes.CDLL(ctypes.util.find_library("link-core"))',
        "load()",
    ],
)
def test_a_handle_is_known_however_it_is_loaded(linked, loading):
    source = f"""
    import ctypes, ctypes.util, os, pathlib
    NAME = "liblink-core.so"
    def load():
        path = pathlib.Path(os.getcwd()) / NAME
        return ctypes.CDLL(str(path))
    lib = {loading}
    lib.lk_copy(1, 2, 3)  # <- call-rejected
    lib.undeclared(1)
    ctypes.CDLL("libother.so").lk_copy(1)
    """
    expect(linked, source)


def test_order_and_enum_values(linked):
    source = """
    import enum
    from ctypes import CDLL, byref, c_int, c_void_p
    lib = CDLL("liblink-core.so")
    COPY_OUT = 3
    class Kind(enum.IntEnum):
        FAST = 9
    def g(src, dst, x):
        lib.lk_copy(c_void_p(src), c_void_p(dst), 8, 1)  # <- arguments-crossed
        lib.lk_copy(dst, src, 8, 9)  # <- enum-mismatch
        lib.lk_copy(dst, src, 8, c_int(0))  # <- enum-mismatch
        lib.lk_copy(dst, src, 8, Kind.FAST)  # <- enum-mismatch
        lib.lk_copy(dst, src, 8, COPY_OUT)  # <- enum-mismatch
        lib.lk_copy(dst, src, 8, x)
        kind = c_int(0)
        x(byref(kind))
        lib.lk_copy(dst, src, 8, kind)
        lib.lk_ask(0xA000)
        lib.lk_open(x, 1 | 4, 1.0)
        lib.lk_open(x, 8, 1.0)  # <- enum-mismatch
    """
    expect(linked, source)


def test_argtypes(linked):
    source = """
    from ctypes import *
    lib = CDLL("liblink-core.so")
    libraries = {}
    libraries["core"] = CDLL("liblink-core.so")
    lib.lk_copy.argtypes = [c_void_p, POINTER(c_char), c_size_t, c_int]
    lib.lk_copy.argtypes = (c_uint64, c_uint64, c_size_t, c_uint32)
    lib.lk_copy.argtypes = [c_void_p, c_void_p, c_size_t]  # <- argtypes-mismatch
    lib.lk_copy.argtypes = [c_void_p, c_size_t, c_void_p, c_int]  # <- argtypes-mismatch
    lib.lk_copy.argtypes = [c_int, c_void_p, c_size_t, c_int]  # <- argtypes-mismatch
    lk_open = libraries["core"].lk_open
    lk_open.restype = c_int
    lk_open.argtypes = [c_void_p, c_int, c_double]
    lk_open.argtypes = [c_void_p, c_double, c_int]  # <- argtypes-mismatch
    """
    expect(linked, source)


def test_a_move_that_adds_the_enumerator_mends_the_call(linked, upstream):
    expect(linked, 'import ctypes\nctypes.CDLL("liblink-core.so").lk_copy(1, 2, 3, 64)  # <- enum-mismatch\n')
    linked.write({"pin.txt": upstream.commit({"include/link.h": HEADER.replace("MORE", ", COPY_RAW = 64")})})
    assert seen(linked) == []


def test_history_shows_a_swap_in_a_prototype(linked, upstream):
    linked.commit({"app.py": 'import ctypes\nctypes.CDLL("liblink-core.so").lk_copy(1, 2, 3, 1)\n'})
    swapped = HEADER.replace("MORE", "").replace("void* dst, const void* src", "const void* src, void* dst")
    linked.write({"pin.txt": upstream.commit({"include/link.h": swapped})})
    assert seen(linked) == [(2, "argument-moved")]


def test_unreadable_headers_are_no_pass(linked):
    linked.write({"pin.txt": "1" * 40, "app.py": 'import ctypes\nctypes.CDLL("liblink-core.so").lk_copy(1)\n'})
    with pytest.raises(pincheck.NoVerdictError, match="link 1111111"):
        seen(linked)


def test_a_pin_in_a_build_file_serves_a_library(project, make_repo):
    upstream = make_repo("link")
    commit = upstream.commit({"include/link.h": HEADER.replace("MORE", "")})
    project.write(
        {
            "pyproject.toml": '[tool.pincheck]\nrules = ["r.toml"]\n',
            "r.toml": RULES,
            "CMakeLists.txt": f"FetchContent_Declare(link GIT_REPOSITORY {upstream.url} GIT_TAG {commit})\n",
        }
    )
    expect(project, 'import ctypes\nctypes.CDLL("liblink-core.so").lk_copy(1)  # <- call-rejected\n')


def test_a_path_is_put_together_from_what_a_loader_imports(linked):
    linked.write({"names.py": 'CORE = "liblink-core.so"'})
    source = """
    import ctypes, os
    def load():
        from names import CORE
        return ctypes.CDLL(os.path.join(os.environ["ROOT"], CORE))
    load().lk_copy(1, 2, 3)  # <- call-rejected
    """
    expect(linked, source)
