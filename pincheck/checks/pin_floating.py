"""pin-floating: a pin follows a branch.

What is installed changes with every push upstream, so today's verdict may not hold tomorrow, and history cannot tell
which commit a call was written for. pincheck checks the branch's present head. Pin a commit or a tag, or add a lock.
"""

from pincheck.checks._pins import on_pin
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin

CODE = "pin-floating"


def check(pin: Pin, head: str) -> Finding:
    """`head` is the branch's present commit, where that is known."""
    branch = "its default branch" if pin.revision in ("", "HEAD") else f"the branch {pin.revision}"
    fix = f"pin its present commit, {head}, or add a lock" if head else "pin a commit or a tag"
    return on_pin(CODE, "warning", pin, f"{pin.package} follows {branch}, which moves", fix=fix)
