"""extra-unguarded: a package that only an extra installs is imported whenever the project loads.

Users who install the project without the extra get `ModuleNotFoundError` from its very first import. Import the
package where it is used, catch `ImportError`, or make it a plain dependency.
"""

from pincheck.checks._uses import listed
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Import

CODE = "extra-unguarded"


def check(file: PythonFile, node: Import, pin: Pin, package: str) -> Finding:
    message = f"importing {package} needs {pin.package}, which only {listed(pin.extras)} installs"
    return Finding(
        CODE,
        "warning",
        file.span(*node.statement),
        message,
        pin.package,
        node.module,
        excerpt=file.lines(*node.statement),
    )
