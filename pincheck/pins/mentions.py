"""Every place that pins one package, each as it is written, before locks refine them and equal pins merge."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.address import repository_of
from pincheck.pins.builds import build_files
from pincheck.pins.copies import files_naming
from pincheck.pins.find import find_build_pins, find_copies
from pincheck.pins.gather import gather
from pincheck.pins.layout import pin_files
from pincheck.pins.reader import Reader


def mentions_of(tree: Tree, pin: Pin, settings: Settings) -> list[Pin]:
    reader = Reader(tree)
    found = [pin]
    for path, form in pin_files(reader.paths, settings).items():
        manifest = gather(reader, path, form).manifest
        pins = (*manifest.pins, *manifest.sources, *manifest.overrides, *manifest.constraints)
        found += [replace(each, role="lock") if manifest.is_lock else each for each in pins]
    found += find_build_pins(tree, settings)
    found += [copy for _, copy in find_copies(tree, [pin], settings)]
    found += _in_texts(reader, pin, settings) if pin.kind == "version" else ()
    repository = repository_of(pin)
    own = (
        each
        for each in reversed(found)
        if each.package == pin.package
        or (repository and repository_of(each) == repository and each.subdirectory in ("", pin.subdirectory))
    )
    return list({each.span: each for each in own if each.span}.values())[::-1]


def _in_texts(reader: Reader, pin: Pin, settings: Settings) -> Iterator[Pin]:
    """`NAME==VERSION` in documents and recipes."""
    words = pin.package.split("-")
    name = "[-_.]".join(map(re.escape, words))
    pattern = rf"(?i)(?<![\w.-]){name}(?:\[[\w, .-]*\])? *== *({re.escape(pin.revision)})(?![\w+!-]|\.[\w*])"
    for path in files_naming(reader, {words[0]}, build_files(reader, settings), settings):
        if document := reader.document(path):
            for match in re.finditer(pattern, document.text):
                yield Pin(pin.package, "version", pin.revision, span=document.span(*match.span(1)), role="docs")
