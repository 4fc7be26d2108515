"""Kinds of file, by the ends of their names."""

CHECKED = (".py", ".ipynb")
"""A project's code."""
PYTHON = (".py", ".pyi")
SOURCE = (
    *PYTHON, ".pyx", ".pxd", ".pxi", ".c", ".cc", ".cpp", ".cxx", ".cu", ".hip", ".h", ".hh", ".hpp", ".hxx", ".cuh",
    ".inl", ".inc", ".rs", ".toml", ".cfg", ".cmake", "CMakeLists.txt", "meson.build", "BUILD", ".bazel", ".in", ".pth",
    ".gitmodules", "py.typed", "PKG-INFO", "METADATA", "RECORD", "top_level.txt", "requires.txt", "VERSION",
)  # fmt: skip
"""Likely to be read. This only steers downloads: any file can be read."""
ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tar.xz", ".txz", ".tar")
