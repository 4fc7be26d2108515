"""pin-not-installed: the environment holds another commit or version than the pin.

Only `--installed` reports this. Tests that run in such an environment say nothing about the pin. Install the
project's dependencies again. pip may keep a package whose commit changed while its version did not, so give it
`--force-reinstall`.

A package of an extra, or one under a marker, may be absent. Where the metadata does not record the commit, as for
an editable install, the finding is a warning.
"""

import re
from collections.abc import Iterator, Sequence

from pincheck.checks._pins import on_pin
from pincheck.model.finding import Finding
from pincheck.model.pin import Pin, short_revision
from pincheck.pins.address import is_hash, repository_of, same_commit
from pincheck.pins.installed import Installed
from pincheck.pins.narrow import allows

CODE = "pin-not-installed"


def check(pins: Sequence[Pin], installed: Installed | None, environment: str) -> Iterator[Finding]:
    """`pins` are one package's alternatives."""
    pin, fix = pins[0], "install the pinned revision"
    if installed is None:
        if needed := [p for p in pins if not (p.extras or p.marker or p.indirect or p.unnamed or p.role == "build")]:
            yield on_pin(CODE, "error", needed[0], f"{pin.package} is not installed", within=environment, fix=fix)
        return
    answers = [_is_installed(each, installed) for each in pins]
    if True in answers:
        return
    wanted = " or ".join(dict.fromkeys(each.label for each in pins))
    if None in answers:
        message = f"the installed {pin.package} {installed.version} does not record whether it is {wanted}"
    else:
        held = short_revision(installed.commit) if repository_of(pin) and installed.commit else installed.version
        message = f"{pin.package} {held} is installed, but the pin is {wanted}"
    yield on_pin(CODE, "warning" if None in answers else "error", pin, message, within=environment, fix=fix)


def _is_installed(pin: Pin, installed: Installed) -> bool | None:
    if pin.kind == "range":
        return allows(pin.revision, installed.version)
    if pin.kind == "version" or (pin.revision and not repository_of(pin)):
        return allows(f"=={pin.revision}", installed.version)
    if pin.kind == "archive" and not installed.commit:
        same_file = installed.url.rpartition("/")[2] == pin.url.rpartition("/")[2]
        return same_file or (None if installed.url.startswith("file:") else False)
    if installed.commit:
        return same_commit(pin.revision, installed.commit if is_hash(pin.revision) else installed.requested)
    # Builds from a checkout often put the commit in the version, as in `3.2.0+git061c1e7`.
    built = re.search(r"[+.](?:git|g)\.?([0-9a-f]{7,40})\b", installed.version)
    if built and is_hash(pin.revision):
        return same_commit(pin.revision, built[1])
    return None if installed.url else False
