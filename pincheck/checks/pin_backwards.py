"""pin-backwards: a pin moved to an older or a diverged commit.

The new commit does not contain the earlier one, so upstream changes that the project had are gone. A merge or a stale
submodule often does this by accident. Move the pin to a commit that contains the earlier one. If the move is meant,
record that:

    pincheck accept PACKAGE
"""

from pincheck.checks._pins import on_pin
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin

CODE = "pin-backwards"


def check(earlier: Pin, pin: Pin, *, diverged: bool) -> Finding:
    how = f"to {pin.label}, which has diverged from" if diverged else f"back to {pin.label}, which is older than"
    return on_pin(
        CODE,
        "warning",
        pin,
        f"{pin.package} moved {how} {earlier.label}",
        fix=f"pin a commit that contains {earlier.label}, or run `pincheck accept {pin.package}`",
    )
