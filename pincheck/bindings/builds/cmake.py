"""CMake, alone or under scikit-build: a target's output name and its install destination."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from pincheck.bindings.builds.target import Target, existing, read_toml, string_at, table_at
from pincheck.bindings.files import Files, beside
from pincheck.bindings.syntax import parse, parts, text_of, walk

_UNKNOWN = "?"
_MODULE = re.compile(r"(pybind11|nanobind)_add_module|python\d?_add_library|swig_add_library")
_RELEVANT = re.compile(r"(?i)add_module|add_library|install\s*\(\s*TARGETS|project\s*\(|OUTPUT_NAME")


def targets(files: Files, paths: Sequence[str]) -> Iterator[Target]:
    """`paths` has parents before their subdirectories, whose variables they share."""
    project = read_toml(files, beside(paths[0], "pyproject.toml")) if paths else {}
    variables = {"SKBUILD_PROJECT_NAME": [string_at(project, "project", "name").replace("-", "_") or _UNKNOWN]}
    made: dict[str, Target] = {}
    outputs: dict[str, str] = {}
    destinations: dict[str, list[str]] = {}
    for path in paths:
        assigned: set[str] = set()
        for command, words in _commands(files.text(path), variables):
            if command in ("set", "project"):
                name, values = (words[0], words[1:]) if command == "set" else ("PROJECT_NAME", words[:1])
                # Branches may set it in several ways.
                is_disputed = name in assigned and len(values) == 1 and variables[name] != values
                variables[name] = [_UNKNOWN] if is_disputed else values
                assigned.add(name)
            elif _MODULE.fullmatch(command) or (command == "add_library" and {"MODULE", "SHARED"} & set(words)):
                sources = existing(files, path, (word.rpartition(_UNKNOWN)[2] for word in words[1:] if "." in word))
                made[words[0]] = Target("", False, sources, command != "add_library")
            elif command in ("set_property", "set_target_properties") and "OUTPUT_NAME" in words[:-1]:
                outputs[words[command == "set_property"]] = words[words.index("OUTPUT_NAME") + 1]
            elif command == "install" and words[0] == "TARGETS" and "DESTINATION" in words[:-1]:
                for name in words[1:]:
                    destinations.setdefault(name, []).append(words[words.index("DESTINATION") + 1])
    settings = table_at(project, "tool", "scikit-build")
    prefix = string_at(settings, "wheel", "install-dir")
    is_scikit_build = bool(settings) or "scikit_build_core" in string_at(project, "build-system", "build-backend")
    for name, target in made.items():
        output = outputs.get(name, name)
        for destination in destinations.get(name, [_UNKNOWN]) if output.isidentifier() else ():
            folder = posixpath.normpath(posixpath.join(prefix, destination))
            packages = folder.split("/") if folder != "." else []
            known = max((index + 1 for index, part in enumerate(packages) if not part.isidentifier()), default=0)
            is_exact = is_scikit_build and not known and target.is_module
            yield Target(".".join([*packages[known:], output]), is_exact, target.sources, target.is_module)


def _commands(text: str, variables: dict[str, list[str]]) -> Iterator[tuple[str, list[str]]]:
    def value(found: re.Match[str]) -> str:
        return ";".join(variables.get(found[1], [_UNKNOWN]))[:100_000]

    if not _RELEVANT.search(text):
        return
    for node in walk(parse("cmake", text.encode("utf-8", "replace")), ("normal_command",)):
        if node.type == "normal_command" and len(parts(node)) == 2:
            name, arguments = parts(node)
            written = [re.sub(r"\$\{([^{}]*)\}", value, text_of(given).strip('"')) for given in parts(arguments)]
            if words := [word for argument in written for word in argument.split(";") if word]:
                yield text_of(name).lower(), words
