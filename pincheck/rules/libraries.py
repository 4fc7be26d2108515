"""The one name that a C library has in rules, however a system spells its file."""

import re


def library_name(path: str) -> str:
    """`libfoo_bar` for `/opt/lib/libfoo-bar.so.6`, `libfoo-bar.6.dylib`, `foo-bar_6.dll` and `foo-bar`."""
    file = re.split(r"[/\\]", path)[-1]
    stem = re.sub(r"[_-]\d+$", "", file[:-4]) if file.lower().endswith(".dll") else file.partition(".")[0]
    return "lib" + stem.removeprefix("lib").replace("-", "_")
