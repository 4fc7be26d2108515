"""Which of a tree's files hold pins, judged by their paths alone."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from pincheck.model.options import Settings

NAMED_FORMS = {
    "pyproject.toml": "pyproject",
    "setup.cfg": "setup_cfg",
    "setup.py": "setup_py",
    "Pipfile": "pipenv",
    "pixi.toml": "pixi",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "Pipfile.lock": "pipenv:parse_lock",
    "pixi.lock": "pixi:parse_lock",
    "pylock.toml": "pylock",
}
USUAL_FILES = (*NAMED_FORMS, "requirements.txt", "requirements.in", "constraints.txt", "environment.yml")

_ENDINGS = (".toml", ".txt", ".in", ".lock", ".yml", ".yaml", ".pip", ".TXT", "setup.py", "setup.cfg", "Pipfile")
_REQUIREMENTS = r"requirements?|(?<![a-z])reqs(?![a-z])|constraints"
_ENVIRONMENT = r"(?<![a-z])(?:environment|env|conda)(?![a-z])"
_ALWAYS_INSTALLED = ("", "base", "common", "core", "default", "main", "runtime", "install", "lock", "frozen")
_SAMPLES = re.compile(
    r"(?:^|/)(?:_*(?:\w+[-_])?fixtures?_*|test[-_]?(?:data|cases|projects|resources)|__snapshots__"
    r"|(?:\w+[-_])?templates?|node_modules|site-packages|\.?venv|\.tox|\.nox|\.pixi|[^/]*\.(?:egg|dist)-info)/"
    r"|\{\{|\{%",
    re.IGNORECASE,
)
_NO_SUITE = r"(?i)/|data|sample|example|asset|resource|input|file|case|project|repo|mock|dummy|fake"
_IN_TESTS = re.compile(r"(?:^|/)(?:tests?|testing|__tests__)/(.*)")


def pin_files(paths: Iterable[str], settings: Settings) -> dict[str, str]:
    """The form of each Python manifest and lock, with manifests first."""
    forms = {path: form for path in paths if path.endswith(_ENDINGS) and (form := form_of(path))}
    order = list(NAMED_FORMS.values())
    kept = own_files(forms, settings)
    return {
        path: forms[path]
        for path in sorted(kept, key=lambda p: (order.index(forms[p]) if forms[p] in order else len(order), len(p), p))
        if not _is_test_input(path, forms[path])
    }


def own_files(paths: Iterable[str], settings: Settings) -> list[str]:
    """Without fixtures, templates, installed packages, and folders that the settings exclude."""
    kept = [path for path in paths if not _SAMPLES.search(path)]
    if settings.exclude:
        from pathspec import GitIgnoreSpec

        excluded = GitIgnoreSpec.from_lines(settings.exclude)
        kept = [path for path in kept if not excluded.match_file(path)]
    return kept


def home_of(path: str) -> str:
    """The folder that a file's pins are for: a `requirements` folder serves the one above it."""
    return re.sub(r"(?i)(?:^|/)(?:requirements|reqs|constraints)(?:/.*)?$", "", posixpath.dirname(path))


def homes_with_code(paths: Iterable[str], forms: dict[str, str]) -> list[str]:
    """The folders that hold both pins and Python code. Other folders' pins serve the project around them."""
    homes = {home_of(path) for path in forms} - {""}
    if not homes:
        return []
    folders = {path.rpartition("/")[0] for path in paths if path.endswith((".py", ".pyi", ".ipynb"))}
    return sorted(homes & {above for folder in folders for above in upwards(folder)})


def upwards(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def group_of(path: str, root: str) -> tuple[str, ...]:
    """The extra that a requirements or environment file stands for, as `dev` for `requirements-dev.txt`."""
    stem = posixpath.splitext(path[len(root) :].lower())[0]
    name = "-".join(re.findall(r"[^\W_]+", re.sub(f"{_REQUIREMENTS}|{_ENVIRONMENT}|pylock", "", stem)))
    return () if name in _ALWAYS_INSTALLED else (name,)


def is_constraints(path: str) -> bool:
    return "constraint" in "/".join(path.lower().split("/")[-2:])


def form_of(path: str) -> str:
    folder, _, name = path.rpartition("/")
    if name in NAMED_FORMS:
        return NAMED_FORMS[name]
    stem, ending = posixpath.splitext(name.lower())
    if ending == ".toml":
        return "pylock" if stem.startswith("pylock.") else ""
    if ending in (".yml", ".yaml"):
        listed = re.search(_ENVIRONMENT, stem) or re.search(r"(?:^|/)(?:conda|envs|environments)$", folder)
        return "conda" if listed and ".github/workflows" not in folder else ""
    if ending not in (".txt", ".in", ".pip", ".lock") or re.match(r"readme|licen[cs]e|cmakelists|manifest", stem):
        return ""
    # These lists are for other installers, and a file such as `requirements.txt.in` is a template.
    if re.search(r"(?<![a-z])(?:apt|apk|deb|rpm|yum|brew|system|conda|bindep)(?![a-z])|\.(?:txt|ya?ml)$", stem):
        return ""
    return "requirements" if re.search(_REQUIREMENTS, stem) or home_of(path) != folder else ""


def _is_test_input(path: str, form: str) -> bool:
    """The requirements of the tests, or of one suite of them, count. A whole project there is what they run on."""
    inside = _IN_TESTS.search(path)
    return inside is not None and (form != "requirements" or bool(re.search(_NO_SUITE, home_of(inside[1]))))
