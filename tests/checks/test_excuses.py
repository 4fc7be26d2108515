"""A wheel holds all its modules, so a missing one is an error unless its parent can find more."""

import pytest

import pincheck

HOOK = 'import sys\nsys.meta_path.append(Loader())\nLoader().exec_module(sys.modules["dep"])\n'


@pytest.mark.parametrize(
    ("files", "reasons"),
    [
        ({"dep/__init__.py": ""}, []),
        ({"dep/__init__.py": "from . import _hook", "dep/_hook.py": HOOK}, ["an import hook of dep fills the module"]),
        (
            {"dep/__init__.py": "__path__ = __import__('pkgutil').extend_path(__path__, __name__)"},
            ["other distributions can add to dep"],
        ),
    ],
)
def test_a_module_that_no_file_holds(files, reasons, project, index):
    index.add_wheel("dep", "1", files)
    project.write({"requirements.txt": "dep==1", "app.py": "import dep.plugin"})
    report = pincheck.check(project.root)
    assert [each.reason for each in report.unchecked] == reasons
    assert [each.code for each in report.findings] == ["name-missing"] * (not reasons)
