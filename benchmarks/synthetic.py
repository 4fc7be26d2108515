"""Made-up packages on a loopback index, and projects with any history that call them."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from benchmarks.contest import PYTHON, Project
from benchmarks.timing import Bench
from examples.demo import GIT_ENVIRONMENT
from tests.support.index import Index

Files = Mapping[str, str]

_MODULES = 10
_WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_CLIENT = '''"""Part {part} of {package}."""


class Reply:
    def text(self, encoding="utf-8", *, errors="strict"):
        return b"{package}".decode(encoding, errors)


class Client:
    def __init__(self, address, timeout=10, **options):
        self.address, self.timeout, self.options = address, timeout, options

    def fetch(self, path, retries=0{added}):
        return Reply()


def connect(address, **options):
    return Client(address, **options)
'''
_STEP = """

def step_{number}(values, scale={number}, *, keep=None):
    return [value * scale for value in values if keep is None or keep(value)]
"""
_SERVICE = """

class Service{number}:
    def __init__(self, address):
        self.client = part.connect(address, timeout={seed})

    def load(self, paths):
        texts = [self.client.fetch(path, retries=2).text("ascii") for path in paths]
        return part.step_{number}(map(len, texts), keep=bool)

    def report(self, paths):
        sizes = dict(zip(paths, self.load(paths)))
        return json.dumps(sizes, indent=2) if sizes else "none"
"""


def package_names(count: int) -> list[str]:
    return [f"dep{number}" for number in range(count)]


def package_files(package: str, release: int, *, is_swapped: bool = False, needs: str = "") -> dict[str, str]:
    """Each release changes a signature in one module, and breaks no caller unless `is_swapped`."""
    files = {}
    for part in range(_MODULES):
        changes = (release + _MODULES - 1 - part) // _MODULES
        added = "".join(f", option_{each}=None" for each in range(changes))
        steps = "".join(_STEP.format(number=number) for number in range(30))
        files[f"{package}/part{part}.py"] = _CLIENT.format(part=part, package=package, added=added) + steps
    parameters = "width, height" if is_swapped else "height, width"
    start = f"from {needs}.part0 import connect\n\nCLIENT = connect('{package}', timeout=1)\n" if needs else ""
    files[f"{package}/__init__.py"] = f"{start}\n\ndef resize({parameters}):\n    return height, width\n"
    return files


def publish(index: Index, package: str, release: int, *, is_swapped: bool = False, needs: str = "") -> None:
    files = package_files(package, release, is_swapped=is_swapped, needs=needs)
    files[f"{package}-{release}.0.dist-info/WHEEL"] = _WHEEL
    index.add_wheel(package, f"{release}.0", files, requires=[needs] if needs else [])


def requirements(packages: Iterable[str], release: int) -> str:
    return "".join(f"{package}=={release}.0\n" for package in packages)


def callers(count: int, packages: Sequence[str]) -> dict[str, str]:
    """Files of about 120 lines, no two alike, that use the packages in turn."""
    files = {".python-version": f"{PYTHON}\n", "app/__init__.py": ""}
    for seed in range(count):
        turn, package = divmod(seed, len(packages))
        imports = f"import json\n\nfrom {packages[package]} import part{turn % _MODULES} as part\n"
        services = "".join(_SERVICE.format(number=number, seed=seed) for number in range(9))
        files[f"app/area{seed // 25}/service{seed}.py"] = imports + services
    return files


def resizer(package: str, note: int = 0) -> dict[str, str]:
    """The one call that a swapped release breaks. Only history shows that."""
    text = f"import {package}\n\nNOTE = {note}\n\n\ndef fit(a, b):\n    return {package}.resize(a, b)\n"
    return {f"app/fit_{package}.py": text}


def git(root: Path, *arguments: str, feed: str = "") -> str:
    return subprocess.check_output(["git", *arguments], cwd=root, env=GIT_ENVIRONMENT, input=feed.encode()).decode()


def create_repository(root: Path, changes: Iterable[Files]) -> list[str]:
    """Make a commit of each change, check out the last, and give the hashes from the oldest."""
    stream = []
    for number, files in enumerate(changes):
        committer = f"Demo <demo@example.org> {1_500_000_000 + 60 * number} +0000"
        stream.append(f"commit refs/heads/main\ncommitter {committer}\ndata 6\nChange\n")
        stream += [f"M 644 inline {path}\ndata {len(text.encode())}\n{text}\n" for path, text in files.items()]
    root.mkdir()
    git(root, "init", "-q", "--initial-branch=main")
    git(root, "config", "uploadpack.allowFilter", "true")  # As code hosts do.
    git(root, "fast-import", "--quiet", feed="".join(stream))
    git(root, "checkout", "-q", "--force", "main")
    return git(root, "rev-list", "--reverse", "main").split()


@contextmanager
def loopback_index() -> Iterator[Index]:
    with closing(Index()) as index:
        yield index


def create_project(bench: Bench, index: Index, name: str, changes: Iterable[Files], errors: int = 0) -> Project:
    """A project for which uv and pincheck know no index but this one."""
    root = bench.scratch / name.replace(",", "").replace(" ", "-")
    create_repository(root, changes)
    environment = {key: value for key, value in GIT_ENVIRONMENT.items() if not key.startswith(("PIP_", "UV_"))}
    environment |= {"UV_NO_CONFIG": "1", "PIP_CONFIG_FILE": os.devnull}
    environment |= {"UV_DEFAULT_INDEX": index.url, "no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
    return Project(name, root, environment, root / "requirements.txt", errors=errors)
