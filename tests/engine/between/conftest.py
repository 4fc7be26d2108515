import pytest

import pincheck
from tests.support.repositories import write

BASE = {
    "1.0": """
__version__ = "1.0"
def old(): ...
def copy(src, dst): ...
def pair(): return first, second
class Client:
    def __init__(self, proxies=None): ...
    def label(self): ...
    def show(self): return self.label()
    def legacy(self): ...
""",
    "2.0": """
__version__ = "2.0"
def copy(dst, src): ...
def pair(): return first, second, third
class Client:
    def __init__(self): ...
    def label(self, context): ...
    def show(self): return self.label(None)
""",
}


@pytest.fixture
def check(index, tmp_path):
    """Checks `app` with `top` 1.0, which calls `base`. Unless told otherwise, base moves from 1.0 to 2.0."""
    for version, text in BASE.items():
        index.add_wheel("base", version, {"base/__init__.py": text})

    def run(top, app, requirements="top==1.0\nbase==1.0\n", **options):
        if top is not None:
            index.add_wheel("top", "1.0", top if isinstance(top, dict) else {"top/__init__.py": top})
        write(tmp_path, {"requirements.txt": requirements, "app.py": app, ".python-version": "3.11"})
        return pincheck.check(tmp_path, **(options or {"pins": ["base==2.0"]}))

    return run
