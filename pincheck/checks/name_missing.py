"""name-missing: a module, name, method or attribute does not exist at the pin.

The import or the read raises as soon as it runs. The finding says where the name went, or which name is nearest.

Where a module or class makes names as it runs, the error needs the name to have been there at an earlier pin. A
name that the project or the package assigns from outside is unchecked. So is a use under `hasattr`, a version test
or an `except` that catches the failure.
"""

import re
from difflib import get_close_matches

from pincheck.api.provider import Provider
from pincheck.api.sites import GAP
from pincheck.checks._uses import Objection, found, grafted
from pincheck.flow import attributes, classes
from pincheck.flow.attributes import MAYBE_SUBCLASS
from pincheck.flow.modules import DYNAMIC, STUB, Module
from pincheck.flow.objects import Missing, Type
from pincheck.flow.values import UNKNOWN, force
from pincheck.model.finding import Finding
from pincheck.python.nodes import Attribute, ClassDef
from pincheck.python.walk import dotted, statements_in
from pincheck.uses.definitions import names_in
from pincheck.uses.filling import is_filled_by_compiled_code
from pincheck.uses.searching import is_written, search
from pincheck.uses.use import Reference

CODE = "name-missing"
_MOST_FILES = 30
_DOCSTRING = re.compile(rb'""".*?"""', re.DOTALL)


def check(use: Reference) -> Objection | None:
    missing = use.member.value
    if not isinstance(missing, Missing):
        return None
    return Objection(
        missing.exception,
        lambda: _finding(use, missing),
        missing.doubt,
        excuse=lambda: _excuse(use, missing),
        is_stubbed=missing.doubt == STUB,
        suspicion=lambda: _replaced(use),
    )


def _replaced(use: Reference) -> str:
    """A module's global may be given another object from outside."""
    holder = ".".join(dotted(use.node.value).split(".")[-2:]) if isinstance(use.node, Attribute) else ""
    provider = _provider(use)
    if provider is None or not holder or holder.startswith("self") or isinstance(use.member.owner, Module):
        return ""
    pattern = rf"(?<!self)\.{holder} *=[^=]" if "." not in holder else rf"\b{re.escape(holder)} *=[^=]"
    providers = (provider, use.frame.session.world.project) if "." in holder or holder not in use.frame.env else ()
    return (
        f"{holder} is assigned elsewhere"
        if any(is_written(p, holder.rpartition(".")[2], pattern) for p in providers)
        else ""
    )


def _provider(use: Reference) -> Provider | None:
    owner = use.member.owner
    holders = classes.order(owner) if isinstance(owner, Type) else [owner]
    return next((h.provider for h in holders if isinstance(h, Type | Module) and h.package == use.package), None)


def assignment(owner: Type | Module, missing: str) -> str:
    """A pattern for code that gives the owner a name from outside."""
    name, last, is_module = re.escape(missing), owner.symbol.rpartition(".")[2], isinstance(owner, Module)
    receiver = rf"\b{last}" if is_module else r"(?<!\bself)" if owner.package else ""
    holder = "[^,]*" + last * is_module
    assigned = rf"{receiver}\.{name} *(?::[^=\n]*)?=[^=]|setattr\({holder}, *['\"]{name}['\"]"
    if is_module:
        assigned += rf"|modules\[['\"]{re.escape(owner.symbol)}\.{name}['\"]\] *="
    return assigned


def _excuse(use: Reference, missing: Missing) -> str:
    name, owner, provider = re.escape(missing.name), use.member.owner, _provider(use)
    if provider is None or not isinstance(owner, Type | Module):
        return ""
    last = owner.symbol.rpartition(".")[2]
    assigned = assignment(owner, missing.name)
    project = use.frame.session.world.project
    if {*search(project, missing.name, assigned)} - {*search(project, missing.name, rf"\bdel +[\w.]+\.{name}\b")}:
        return "the project assigns it"
    if is_written(provider, missing.name, assigned):
        return f"{use.package} assigns it from outside"
    from_table = rf"(?s)\A(?=.*\b{last}\()(?=.*['\"]{name}['\"]).*setattr\({GAP}(?!self\b)\w+,{GAP}\w"
    if isinstance(owner, Type) and not missing.doubt and is_written(provider, missing.name, from_table):
        return f"{use.package} assigns it from a table of names"
    exported = rf"(?s)\A(?=.*['\"]{name}['\"]).*setattr\({GAP}(?:sys\.)?modules\[{GAP}[\w.]+\.__module__"
    if isinstance(owner, Module) and _has_decorators(owner) and is_written(provider, missing.name, exported):
        return f"a decorator of {use.package} may add it to the module"
    holders = (
        [entry.node.name for entry in classes.ancestors(owner) if entry.package] if isinstance(owner, Type) else []
    )
    if any(
        is_written(provider, holder, rf"setattr\({GAP}{holder},{GAP}(?:\w|['\"][^'\"]*['\"] *[%+.])")
        for holder in holders
    ):
        return f"{use.package} adds attributes to the class as it runs"
    if isinstance(owner, Type) and (reason := grafted(provider, f"{owner.symbol}.{missing.name}")):
        return reason
    if isinstance(owner, Type) and missing.doubt == STUB and _is_in_source(owner, missing.name):
        return "only its stub lacks it"
    if isinstance(owner, Type) and not use.is_invoked and is_filled_by_compiled_code(owner):
        return "compiled code may set it"
    is_made = isinstance(owner, Module) and missing.doubt == DYNAMIC and not owner.stub and owner.writes_names
    if is_made and is_written(provider, missing.name, rf"['\"]{name}['\"]|^(?:def|class) {name}\b"):
        return missing.doubt
    if missing.doubt == MAYBE_SUBCLASS:
        return missing.doubt if _is_in_subclass(use, provider, missing.name) else ""
    files = [owner.source.file] if isinstance(owner, Module) and owner.source else []
    files += [entry.file for entry in classes.ancestors(owner)] if isinstance(owner, Type) else []
    quoted = rf"(?<!get\()(?<!pop\()['\"]{name}['\"](?! in |\](?! *=[^=]))"
    listed = rf"{quoted}|\n[ \t]+{name} *= *\d|,{GAP}{name} *=[^=]".encode()
    is_listed = any(re.search(listed, _DOCSTRING.sub(b"", file.data)) for file in files)
    return (
        missing.doubt
        if is_listed and (missing.doubt == DYNAMIC or "as it runs" in missing.doubt or "metaclass" in missing.doubt)
        else ""
    )


def _has_decorators(module: Module) -> bool:
    return module.source is not None and any(getattr(each, "decorators", ()) for each in module.source.block)


def _is_in_source(cls: Type, name: str) -> bool:
    stubs = (entry for entry in classes.ancestors(cls) if entry.file.is_stub and entry.package)
    sources = (force(scope.lookup(stub.node.name) or UNKNOWN) for stub in stubs if (scope := stub.scope.module.source))
    found = (attributes.find(classes.any_instance(each), name) for each in sources if isinstance(each, Type))
    return any(member.owner and not isinstance(member.value, Missing) for member in found)


def _is_in_subclass(use: Reference, provider: Provider, name: str) -> bool:
    base, paths = use.member.owner, search(provider, name, rf"^ +(?:(?:async )?def {name}\(|(?:self\.)?{name} *[:=])")
    for path in paths[:_MOST_FILES]:
        module = use.frame.session.resolve(provider.module_of(path))
        scope = module.source if isinstance(module, Module) else None
        for node in statements_in(scope.block) if scope else ():
            cls = classes.class_of(scope, node) if scope and isinstance(node, ClassDef) else None
            if cls and base and (name in cls.names() or name in cls.stores) and classes.inherits(cls, base):
                return True
    return False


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
