"""name-missing: a module, name, method or attribute does not exist at the pin.

The import or the read raises as soon as it runs. The finding says where the name went, or which name is nearest.

Where a module or class makes names as it runs, the error needs the name to have been there at an earlier pin. A
name that the project or the package assigns from outside is unchecked. So is a use under `hasattr`, a version test
or an `except` that catches the failure.
"""

import re
from difflib import get_close_matches

from pincheck.api.provider import Provider
from pincheck.checks._excuses import excuse, provider_of
from pincheck.checks._uses import Objection, found
from pincheck.flow.modules import STUB, Module
from pincheck.flow.objects import Missing, Type
from pincheck.model.finding import Finding
from pincheck.python.nodes import Attribute
from pincheck.python.walk import dotted
from pincheck.uses.definitions import names_in
from pincheck.uses.searching import is_written, search
from pincheck.uses.use import Reference

CODE = "name-missing"


def check(use: Reference) -> Objection | None:
    missing = use.member.value
    if not isinstance(missing, Missing):
        return None
    return Objection(
        missing.exception,
        lambda: _finding(use, missing),
        missing.doubt,
        excuse=lambda: excuse(use, missing),
        is_stubbed=missing.doubt == STUB,
        suspicion=lambda: _replaced(use),
    )


def _replaced(use: Reference) -> str:
    """A module's global may be given another object from outside."""
    holder = ".".join(dotted(use.node.value).split(".")[-2:]) if isinstance(use.node, Attribute) else ""
    provider = provider_of(use)
    if provider is None or not holder or holder.startswith("self") or isinstance(use.member.owner, Module):
        return ""
    pattern = rf"(?<!self)\.{holder} *=[^=]" if "." not in holder else rf"\b{re.escape(holder)} *=[^=]"
    providers = (provider, use.frame.session.world.project) if "." in holder or holder not in use.frame.env else ()
    return (
        f"{holder} is assigned elsewhere"
        if any(is_written(p, holder.rpartition(".")[2], pattern) for p in providers)
        else ""
    )


def _finding(use: Reference, missing: Missing) -> Finding:
    owner = use.member.owner
    holder = use.symbol.rpartition(".")[0]
    if not holder:
        return found(use, CODE, "error", f"{use.package} has no module `{missing.name}`")
    kind = (
        "module" if missing.exception == "ModuleNotFoundError" else "name" if isinstance(owner, Module) else "attribute"
    )
    notes = []
    if isinstance(owner, Module) and (homes := _homes(owner.provider, missing.name)):
        notes = [("moved", f"it is in {', '.join(homes[:3])}")]
    elif isinstance(owner, Module | Type) and (near := get_close_matches(missing.name, names_in(owner), 1, 0.7)):
        notes = [("near", f"{holder}.{near[0]}")]
    return found(use, CODE, "error", f"{holder} has no {kind} `{missing.name}`", notes=notes)


def _homes(provider: Provider, name: str) -> list[str]:
    """The modules that define the name, shortest first."""
    paths = search(provider, name, rf"^(?:(?:async +)?def|class) +{name}\b|^{name} *[:=]")
    paths = paths or [path for path in provider.python_paths if path.endswith((f"/{name}.py", f"/{name}/__init__.py"))]
    return sorted({provider.module_of(path) for path in paths}, key=lambda home: (len(home), home))
