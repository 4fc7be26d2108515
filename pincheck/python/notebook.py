"""The code of a notebook, with each line on the line and column where the file holds it."""

import json
import re

from pincheck.model.errors import NoVerdictError

_STRING = r'"(?:[^"\\]|\\.)*"'
_SOURCE = re.compile(rf'(?<!\\)"source"\s*:\s*({_STRING}|\[(?:\s*{_STRING}\s*,?)*\s*\])')
_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?(?:[!?]|%(?=[a-zA-Z%])).*|(\s*)[\w.]+\?+\s*")
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")


def code_of(path: str, text: str) -> tuple[str, list[int]]:
    """The code cells as one program, and for each of its lines the line of the file that holds it."""
    try:
        notebook = json.loads(text)
        cells = [cell for cell in notebook.get("cells", ()) if "source" in cell]
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        sources = [(cell["cell_type"], cell["source"], "".join(cell["source"])) for cell in cells]
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise NoVerdictError(f"{path} is not a notebook ({error}). Mend it, or add it to `exclude`.") from None
    code: list[str] = []
    places: list[int] = []
    written = _SOURCE.finditer(text)
    line, offset = 1, 0
    for kind, source, cell in sources if str(language).lower().startswith("python") else ():
        found = next((match for match in written if json.loads(match[1]) == source), None)
        if found is None or kind != "code" or (cell.startswith("%%") and not cell.startswith(_PYTHON_CELL_MAGICS)):
            continue
        for piece in re.finditer(_STRING, found[1]):
            start = found.start(1) + piece.start()
            line, offset = line + text.count("\n", offset, start), start
            for row in json.loads(piece[0]).removesuffix("\n").split("\n"):
                magic = _MAGIC.fullmatch(row)
                code.append(f"{magic[1] or magic[2] or ''}pass" if magic else row)
                places.append(line)
    return "\n".join(code) + "\n", [*places, line]
