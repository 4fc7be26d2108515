import pytest

from pincheck.sources import layout, metadata
from pincheck.sources.memory import MemoryTree


def tree(paths, texts=None):
    return MemoryTree(dict.fromkeys(paths.split(), "") | (texts or {}))


def places(roots):
    return " ".join(f"{top}={path}" for top, paths in roots.items() for path in paths)


@pytest.mark.parametrize(
    ("paths", "texts", "expected"),
    [
        ("a/__init__.py tests/__init__.py a.libs/b.so", {}, "a=a"),
        ("a.py a.pyi _a.cpython-311-x86_64-linux-gnu.so", {}, "_a=_a.cpython-311-x86_64-linux-gnu.so a=a.py a=a.pyi"),
        ("a-stubs/__init__.pyi space/inner/b.py", {}, "a=a-stubs space=space"),
        ("lib/b.py", {"a.pth": "import os\r\nlib\r\n"}, "b=lib/b.py"),
    ],
)
def test_wheels(paths, texts, expected):
    assert places(layout.wheel_roots(tree(paths, texts), "a")) == expected


@pytest.mark.parametrize(
    ("paths", "texts", "expected"),
    [
        ("my_lib/__init__.py tests/__init__.py tools/__init__.py setup.py", {}, "my_lib=my_lib"),
        ("src/other/__init__.py docs/conf.py", {}, "other=src/other"),
        ("my_lib.py noxfile.py", {}, "my_lib=my_lib.py"),
        ("deep/down/mylib/__init__.py", {}, "mylib=deep/down/mylib"),
        ("code/b/c.py", {"pyproject.toml": '[tool.setuptools.packages.find]\nwhere = ["code"]'}, "b=code/b"),
        ("py/b/__init__.py", {"pyproject.toml": '[tool.scikit-build]\nwheel.packages = ["py/b"]'}, "b=py/b"),
        ("x/b/c.py", {"pyproject.toml": '[tool.poetry]\npackages = [{include = "b", from = "x"}]'}, "b=x/b"),
        ("py/b/__init__.py", {"pyproject.toml": '[tool.maturin]\npython-source = "py"'}, "b=py/b"),
        ("x/b.py", {"setup.cfg": "[options]\npackage_dir =\n  =x\npy_modules = b"}, "b=x/b.py"),
        ("impl/__init__.py", {"setup.py": 'setup(packages=["b"], package_dir={"b": "impl"})'}, "b=impl"),
        ("PKG-INFO x/b.py x/c.py", {"x/b.egg-info/top_level.txt": "b\n"}, "b=x/b.py"),
        ("my_lib/__init__.py", {"pyproject.toml": "[broken", "setup.cfg": "broken"}, "my_lib=my_lib"),
    ],
)
def test_source_trees(paths, texts, expected):
    assert places(layout.source_roots(tree(paths, texts), "my-lib")) == expected


@pytest.mark.parametrize(
    "texts",
    [
        {"A-1.0.dist-info/METADATA": "Name: A\r\nVersion: 1.0\r\nRequires-Dist: b>=2\r\n\r\nRequires-Dist: prose"},
        {"PKG-INFO": "Name: A\nVersion: 1.0\n", "A.egg-info/requires.txt": "b>=2\n"},
        {"pyproject.toml": '[project]\nname = "A"\nversion = "1.0"\ndependencies = ["b>=2"]'.encode("utf-8-sig")},
        {"setup.py": 'setup(name="A", version="1.0")', "setup.cfg": "[options]\ninstall_requires =\n  b>=2"},
    ],
)
def test_metadata(texts):
    assert metadata.name_and_version(MemoryTree(texts)) == ("A", "1.0")
    assert metadata.requirements(MemoryTree(texts)) == ("b>=2",)
