"""A sample of each format, and the pins in it. The tests and the fuzzer share them."""

from pincheck.model.options import Settings
from pincheck.pins.find import find_build_pins, find_projects
from pincheck.sources.memory import MemoryTree

URL = "https://example.org/org/engine"
SHA = "5c3bc93a1f0e4d2b8c7a6958473625140f1e2d3c"
OTHER = "032dfe9b7a6c5d4e3f2a1b0c9d8e7f6a5b4c3d2e"
DIGEST = "ab" * 32
PROJECT = '[project]\nname = "caller"\n'


def fill(text):
    for name, value in (("<url>", URL), ("<sha>", SHA), ("<other>", OTHER), ("<digest>", DIGEST)):
        text = text.replace(name, value)
    return text


class SampleTree(MemoryTree):
    def __init__(self, files):
        super().__init__({path: fill(data) if isinstance(data, str) else data for path, data in files.items()})

    def submodules(self):
        return {"extern/engine": SHA}


def projects(files, settings=None):
    return find_projects(SampleTree(files), settings or Settings())


def all_pins(files):
    return [*projects(files)[0].pins, *find_build_pins(SampleTree(files), Settings())]


def brief(pins):
    return [f"{pin.package} {pin.label}" + (f" [{','.join(pin.extras)}]" if pin.extras else "") for pin in pins]


SAMPLES = {
    "pyproject": (
        "pyproject.toml",
        """\
[project]
name = "caller"
dependencies = [
    "Tiny_Lib[fast] >= 1.2, <2",  # "quoted==0"
    'exact==3.1; sys_platform == "win32"',
]
[project.optional-dependencies]
gpu = ["engine @ git+<url>.git@<sha>#subdirectory=python"]
all = ["caller[gpu]"]
[dependency-groups]
docs = ["pages"]
dev = [{ include-group = "docs" }]
""",
        ["tiny-lib >=1.2,<2", "exact 3.1", "engine 5c3bc93 [gpu,all]", "pages any release [docs,dev]"],
    ),
    "uv": (
        "pyproject.toml",
        """\
[project]
name = "caller"
dependencies = ["engine", "tiny>=1", "forced<2"]
[tool.uv]
dev-dependencies = ["lint==0.4"]
constraint-dependencies = ["tiny<3"]
override-dependencies = ["forced==2.5"]
[tool.uv.sources]
engine = { git = "<url>", rev = "<sha>" }
""",
        ["engine 5c3bc93", "tiny >=1,<3", "forced 2.5", "lint 0.4 [dev]"],
    ),
    "poetry": (
        "pyproject.toml",
        """\
[tool.poetry]
name = "caller"
[tool.poetry.dependencies]
python = "^3.10"
tiny = "^0.2.3"
either = "~1.2 || ^3"
engine = { git = "<url>.git", rev = "<sha>", optional = true }
[tool.poetry.extras]
gpu = ["engine"]
[tool.poetry.group.test.dependencies]
probe = [{ version = "1.0", python = "<3.12" }, { version = "2.0", python = ">=3.12" }]
""",
        ["tiny >=0.2.3,<0.3", "either >=1.2,<4", "engine 5c3bc93 [gpu]", "probe 1.0 [test]", "probe 2.0 [test]"],
    ),
    "pdm": (
        "pyproject.toml",
        '[tool.pdm.dev-dependencies]\ntest = ["-e git+<url>.git@<sha>#egg=engine", "tiny~=1.4"]\n',
        ["engine 5c3bc93 [test]", "tiny ~=1.4 [test]"],
    ),
    "requirements": (
        "requirements.txt",
        """\
# Café
--extra-index-url https://example.org/simple
tiny==1.10 \\
    --hash=sha256:<digest>
loose>=2 ; python_version < "3.12"  # why
-e git+<url>.git@<sha>#egg=engine[math]
zipped @ https://example.org/org/zipped/archive/<other>.zip
https://example.org/built-2.9.0%2Bgit061c1e7-py3-none-any.whl
""",
        ["tiny 1.10", "loose >=2", "engine 5c3bc93", "zipped 032dfe9", "built 2.9.0+git061c1e7"],
    ),
    "setup_cfg": (
        "setup.cfg",
        """\
[metadata]
name = caller
[options]
install_requires =
    # tiny==0
    tiny==1.10
[options.extras_require]
gpu =
    engine@git+<url>.git@<sha>
""",
        ["tiny 1.10", "engine 5c3bc93 [gpu]"],
    ),
    "setup_py": (
        "setup.py",
        """\
import os, re
from setuptools import setup

COMMIT = os.environ.get("ENGINE_COMMIT", "<sha>")
_all = ["tiny==1.10", f"engine @ git+<url>.git@{COMMIT}", "probe>=%s" % "2"]
by_name = {re.findall(r"^[\\w-]+", line)[0]: line for line in _all}

def pick(*names):
    return [by_name[name] for name in names]

extras = {"gpu": pick("engine")}
extras["dev"] = extras["gpu"] + pick("probe")
setup(name="caller", install_requires=pick("tiny"), extras_require=extras)
""",
        ["tiny 1.10", "engine 5c3bc93 [gpu,dev]", "probe >=2 [dev]"],
    ),
    "pipenv": (
        "Pipfile",
        '[packages]\ntiny = "==1.10"\nengine = {git = "<url>.git", ref = "<sha>"}\n[dev-packages]\nprobe = "*"\n',
        ["tiny 1.10", "engine 5c3bc93", "probe any release [dev]"],
    ),
    "pixi": (
        "pixi.toml",
        """\
[dependencies]
python = "3.12.*"
[pypi-dependencies]
tiny = "==1.10"
[feature.gpu.pypi-dependencies]
engine = { git = "<url>.git", rev = "<sha>" }
""",
        ["tiny 1.10", "engine 5c3bc93 [gpu]"],
    ),
    "conda": (
        "environment.yml",
        "dependencies:\n  - python=3.11\n  - pip:\n    - tiny==1.10\n    - -e git+<url>.git@<sha>#egg=engine\n",
        ["tiny 1.10", "engine 5c3bc93"],
    ),
    "uv_lock": (
        "uv.lock",
        """\
version = 1

[[package]]
name = "tiny"
version = "1.10"
source = { registry = "https://example.org/simple" }
sdist = { url = "https://example.org/tiny-1.10.tar.gz", hash = "sha256:<digest>", size = 9 }
wheels = [
    { url = "https://example.org/tiny-1.10-py3-none-any.whl", hash = "sha256:<digest>", size = 9 },
]

[[package]]
name = "engine"
version = "0.1"
source = { git = "<url>?branch=main#<sha>" }
""",
        ["tiny 1.10", "engine 5c3bc93"],
    ),
    "poetry_lock": (
        "poetry.lock",
        """\
[[package]]
name = "tiny"
version = "1.10"
files = [{file = "tiny-1.10.tar.gz", hash = "sha256:<digest>"}]
[[package]]
name = "Engine"
version = "0.1"
[package.source]
type = "git"
url = "<url>.git"
reference = "main"
resolved_reference = "<sha>"
""",
        ["tiny 1.10", "engine 5c3bc93"],
    ),
    "pdm_lock": (
        "pdm.lock",
        """\
[[package]]
name = "tiny"
version = "1.10"
groups = ["default"]
[[package]]
name = "engine"
version = "0.1"
git = "<url>.git"
ref = "main"
revision = "<sha>"
groups = ["gpu"]
""",
        ["tiny 1.10", "engine 5c3bc93 [gpu]"],
    ),
    "pipenv_lock": (
        "Pipfile.lock",
        """\
{
  "_meta": {"sources": []},
  "default": {"tiny": {"version": "==1.10", "hashes": ["sha256:<digest>"]}},
  "develop": {"engine": {"git": "<url>.git", "ref": "<sha>"}}
}
""",
        ["tiny 1.10", "engine 5c3bc93 [dev]"],
    ),
    "pixi_lock": (
        "pixi.lock",
        """\
version: 6
environments:
  default:
    packages: {}
packages:
- conda: https://example.org/linux-64/python-3.12.0-h1.conda
- pypi: https://example.org/tiny-1.10-py3-none-any.whl
  name: tiny
  requires_dist:
  - other>=1
  version: 1.10
- pypi: git+<url>.git?branch=main#<sha>
  name: engine
""",
        ["tiny 1.10", "engine 5c3bc93"],
    ),
    "pylock": (
        "pylock.toml",
        """\
lock-version = "1.0"
[[packages]]
name = "tiny"
version = "1.10"
wheels = [{url = "https://example.org/tiny-1.10-py3-none-any.whl", hashes = {sha256 = "<digest>"}}]
[[packages]]
name = "engine"
vcs = {type = "git", url = "<url>", requested-revision = "main", commit-id = "<sha>"}
""",
        ["tiny 1.10", "engine 5c3bc93"],
    ),
    "submodules": (
        ".gitmodules",
        '[submodule "engine"]\n\tpath = extern/engine\n\turl = <url>.git\n\tbranch = main\n',
        ["engine 5c3bc93"],
    ),
    "cmake": (
        "CMakeLists.txt",
        """\
set(ENGINE_VERSION "<sha>" CACHE STRING "")
# GIT_TAG v0
ExternalProject_Add(engine GIT_REPOSITORY <url>.git GIT_TAG ${ENGINE_VERSION})
CPMAddPackage(NAME json GITHUB_REPOSITORY org/json GIT_TAG
  <other> PATCHES json.patch)
CPMAddPackage("gh:org/fmt@7.1.3")
""",
        ["engine 5c3bc93", "json 032dfe9", "fmt v7.1.3"],
    ),
    "bazel": (
        "workspace.bzl",
        """\
def repo():
    COMMIT = "<sha>"
    http_archive(name = "engine", urls = mirror_urls("<url>/archive/{commit}.tar.gz".format(commit = COMMIT)))
    git_repository(name = "json", remote = "https://example.org/org/json.git", tag = "v3")
""",
        ["engine 5c3bc93", "json v3"],
    ),
    "dockerfile": (
        "Dockerfile",
        """\
ARG COMMIT="<sha>"
FROM base AS build
ARG COMMIT
RUN --mount=type=cache,target=/c git clone <url>.git \\
    # the pin
    && cd engine && git checkout ${COMMIT}
RUN <<EOF
pip install tiny==1.10
EOF
""",
        ["engine 5c3bc93", "tiny 1.10"],
    ),
    "shell": (
        "install.sh",
        """\
PIN="${PIN:-<sha>}"
WANTED=(tiny==1.10)
WANTED+=("probe==2")
echo pip install never==1
python -m pip install "engine @ git+<url>.git@${PIN}" "${WANTED[@]}"
""",
        ["engine 5c3bc93", "tiny 1.10", "probe 2"],
    ),
    "workflow": (
        ".github/workflows/ci.yml",
        """\
on: push
env:
  COMMIT: <sha>
jobs:
  test:
    steps:
      - uses: actions/setup@<other>
      - run: |
          pip install git+<url>@${{ env.COMMIT }}
      - uses: actions/checkout@v4
        with: {repository: org/json, ref: v3}
""",
        ["engine 5c3bc93", "json v3"],
    ),
}
