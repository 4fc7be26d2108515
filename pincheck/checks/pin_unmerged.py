"""pin-unmerged: no upstream branch or tag contains the pinned commit.

Such a commit usually comes from a pull request that was squashed or rebased, or from a fork. The host may drop it at
any time, and a plain clone does not have it. Pin the commit that was merged, or have upstream tag this one.
"""

from pincheck.checks._pins import on_pin
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin

CODE = "pin-unmerged"


def check(pin: Pin) -> Finding:
    message = f"no branch or tag of {pin.package} contains {pin.label}, so the commit may vanish"
    return on_pin(CODE, "warning", pin, message, fix="pin a commit that was merged, or tag this one upstream")
