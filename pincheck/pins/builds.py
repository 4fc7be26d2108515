"""Pins outside the Python manifests."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.text import decode
from pincheck.pins.gather import gather
from pincheck.pins.layout import form_of, own_files
from pincheck.pins.reader import Reader

# Where copies of one pin disagree, the earlier form here is taken to be the original.
_FORMS = {
    "submodules": (r"\.gitmodules", r"url"),
    "cmake": (r"CMakeLists\.txt|[^/]*\.cmake", r"GIT_TAG|GIT_REPOSITORY|/archive/|(?i:CPM\w+Package)"),
    "bazel": (r"WORKSPACE|[^/]*\.bzl|(?:MODULE|WORKSPACE|[^/]*\.MODULE)\.bazel", r"/archive/|remote\s*="),
    "requirements": (r"(?:[^/]*[._-])?(?:deps|dependencies)(?:[._-][^/]*)?\.txt", r"git\+|/archive/"),
    "dockerfile": (r"(?i:(?:[^/]*[._-])?(?:docker|container)file(?![^/]*\.(?:md|py|j2|dockerignore)$)[^/]*)", ""),
    "shell": (r"[^/]*\.(?:sh|bash|def|sbatch|slurm)", ""),
    "workflow": (r"(?:\.github/.*|\.circleci/.*|\.buildkite/.*|\.gitlab-ci|azure-pipelines|action)\.ya?ml", ""),
}
_SIGNS = r"git\+|\bclone\b|remote add|/archive/|/raw[./]|pip|uv add|repository:|\.git[ #]"
_HINTS = ("ockerfile", "ontainerfile", "OCKERFILE")
_ENDINGS = (".gitmodules", ".txt", ".cmake", "WORKSPACE", ".bzl", ".bazel", ".yml", ".yaml")
_SCRIPT_ENDINGS = (".sh", ".bash", ".def", ".sbatch", ".slurm")


def build_form(path: str) -> str:
    if not path.endswith(_ENDINGS + _SCRIPT_ENDINGS) and not any(hint in path for hint in _HINTS):
        return ""
    if form_of(path) == "requirements":  # It is read as a manifest.
        return ""
    return next((form for form, (name, _) in _FORMS.items() if re.search(rf"(?:^|/)(?:{name})$", path)), "")


def build_files(reader: Reader, settings: Settings, files: Iterable[str] | None = None) -> dict[str, str]:
    paths = reader.paths if files is None else [path for path in files if path in reader.paths]
    forms = {path: form for path in paths if (form := build_form(path))}
    order = list(_FORMS)
    kept = sorted(own_files(forms, settings), key=lambda path: (order.index(forms[path]), path.count("/"), path))
    return {path: forms[path] for path in kept}


def read_builds(reader: Reader, forms: dict[str, str]) -> tuple[tuple[Pin, ...], tuple[str, ...]]:
    """The pins, and why others could not be read."""
    reader.tree.prefetch(forms)
    pins: list[Pin] = []
    reasons: list[str] = []
    for path, form in forms.items():
        try:
            if re.search(_FORMS[form][1] or _SIGNS, decode(reader.tree.read(path))):
                own = Reader(reader.tree)
                manifest = gather(own, path, form).manifest
                pins += _completed(manifest.pins, path, own)
                reasons += manifest.problems
        except NoVerdictError as error:
            reasons.append(str(error))
    return tuple({(pin.span, pin.identity): pin for pin in reversed(pins)}.values())[::-1], tuple(reasons)


def _completed(pins: list[Pin], path: str, reader: Reader) -> Iterator[Pin]:
    read = tuple(dict.fromkeys([path, *(name for name, digest in reader.digests.items() if digest)]))
    for pin in pins:
        if pin.files:
            if commit := reader.tree.submodules().get(pin.files[1]):
                yield replace(pin, role="build", revision=commit)
        elif pin.kind != "path":
            yield replace(pin, role="build", files=read)
