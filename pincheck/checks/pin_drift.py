"""pin-drift: a copy of a commit pin names another commit.

A Dockerfile, workflow, script or second manifest repeats a pinned repository at another commit or tag, so what is
built there is not what was checked. The finding is on the copy. It is an error, or a warning in a document.
Make the two agree. `pincheck bump PACKAGE` moves a pin together with its copies.

A copy may agree with any of the pins of that repository. Pins in different extras or marker branches, entries of a
CI matrix, branches, test fixtures, templates and changelogs are not copies.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from pincheck.checks._pins import on_pin, written
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin

CODE = "pin-drift"


def check(copy: Pin, originals: Sequence[Pin]) -> Finding:
    first = originals[0]
    labels = " or ".join(dict.fromkeys(pin.label for pin in originals))
    return on_pin(
        CODE,
        "warning" if copy.role == "docs" else "error",
        replace(copy, package=first.package),
        f"this copy of the pin of {first.package} says {copy.label}, but the pin is {labels}",
        pinned=written(first),
        fix=f"write {first.revision} here, or move the pin",
    )
