"""Addresses without their secrets."""

import os
import re
from pathlib import Path

# Greedy up to the last `@` before the path, because people leave `@` in passwords unescaped.
_USER = r"(?i)(?<=://)(?!git@[^@/\s]*(?:[/\s]|$))(?:[^/\s]*@|[^/\s:@\[]*:(?!\d*/)[^\s@]*@)"
_QUERY = r"(?i)([?&][\w.-]*(?:token|secret|password|signature|sig|key|credential|auth)[\w.-]*=)[^&#\s'\"]+"


def redact(text: str) -> str:
    """The text without the credentials of any address in it. The customary `git@` of SSH is no secret."""
    if "@" in text:
        text = re.sub(_USER, "", text)
    return re.sub(_QUERY, r"\1***", text) if "?" in text else text


def local_path(address: str, root: Path) -> Path | None:
    """The file that a path or a `file:` address names. None for any other address."""
    if address.lower().startswith("file:"):
        from urllib.parse import unquote

        path = unquote(re.sub(r"(?i)^file:(//(localhost)?(?=/)|//(?=\.))?", "", address).partition("#")[0])
        return root / re.sub(r"^/(?=[A-Za-z]:[/\\])", "", path)
    return None if "://" in address else root / os.path.expanduser(address)
