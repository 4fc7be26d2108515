"""maturin: `module-name`, or else the name of the crate's library."""

from collections.abc import Iterator

from pincheck.bindings.builds.target import Target, read_toml, string_at, table_at
from pincheck.bindings.files import Files, beside


def targets(files: Files, path: str) -> Iterator[Target]:
    project = read_toml(files, path)
    settings = table_at(project, "tool", "maturin")
    if string_at(project, "build-system", "build-backend") != "maturin" and not settings:
        return
    default = "Cargo.toml" if beside(path, "Cargo.toml") in files else "rust/Cargo.toml"
    manifest = beside(path, string_at(settings, "manifest-path") or default)
    crate = read_toml(files, manifest)
    library = string_at(crate, "lib", "name") or string_at(crate, "package", "name")
    name = string_at(settings, "module-name") or string_at(crate, "package", "metadata", "maturin", "name") or library
    name = name.replace("-", "_")
    if not name or string_at(settings, "bindings") == "bin":
        return
    if "." in name:
        yield Target(name, True, (manifest,))
        return
    yield Target(f"{name}.{name}", True, (manifest,))
    # Without a Python package, maturin writes an `__init__.py` that takes everything from the library.
    folders = (string_at(settings, "python-source") or ".", "src", "python")
    if not any(beside(path, f"{folder}/{name}/__init__.py") in files for folder in folders):
        yield Target(name, True, (manifest,))
