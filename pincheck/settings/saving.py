"""Replacing a file that the user keeps."""

import os
from pathlib import Path

from pincheck.model.errors import NoVerdictError


def save(path: Path, data: bytes) -> None:
    """Leave the old content or the new, whenever the process ends."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.urandom(4).hex()}.tmp")
    try:
        try:
            with draft.open("xb") as file:
                if target.exists():
                    draft.chmod(target.stat().st_mode)
                file.write(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise NoVerdictError(f"{path}: cannot be written: {error.strerror}. Nothing was changed.") from error
