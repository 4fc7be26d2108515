"""meson-python: the name and `subdir` of each `extension_module`."""

import re
from collections.abc import Iterator

from pincheck.bindings.brackets import STRING, closing
from pincheck.bindings.builds.target import Target, existing
from pincheck.bindings.files import Files

_CALL = re.compile(r"extension_module\s*(\()\s*'(\w+)'\s*,")
_SUBDIR = re.compile(r"\bsubdir\s*:\s*((?:'[\w/]*'\s*/?\s*)+[,)])?")


def targets(files: Files, path: str) -> Iterator[Target]:
    text = re.sub(f"('[^'\\n]*'|{STRING})|#.*", lambda found: found[1] or "", files.text(path))
    for call in _CALL.finditer(text):
        if (end := closing(text, call.start(1))) < 0:
            return
        arguments = text[call.end() : end]
        subdir = _SUBDIR.search(arguments)
        packages = re.findall(r"\w+", subdir[1] or "") if subdir else []
        is_exact = bool(subdir[1]) if subdir else not re.search("install_dir|kwargs", arguments)
        sources = existing(files, path, re.findall(r"'([\w./-]+\.[\w+]+)'", arguments))
        yield Target(".".join([*packages, call[2]]), is_exact, sources)
