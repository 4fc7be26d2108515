"""Why a name that no source is seen to bind may be there when the code runs. These hold even after a pin moves."""

import re
from collections.abc import Iterator, Sequence

from pincheck.api.provider import Provider
from pincheck.api.sites import GAP
from pincheck.checks._uses import grafted
from pincheck.flow import attributes, classes, imports
from pincheck.flow.modules import DYNAMIC, STUB, Module
from pincheck.flow.objects import Missing, Type
from pincheck.flow.values import UNKNOWN, force
from pincheck.python.file import PythonFile
from pincheck.python.nodes import ClassDef
from pincheck.python.walk import statements_in
from pincheck.uses.filling import is_filled_by_compiled_code
from pincheck.uses.searching import is_written, search
from pincheck.uses.use import Reference

_MOST_FILES = 30
_DOCSTRING = re.compile(rb'""".*?"""', re.DOTALL)


def excuse(use: Reference, missing: Missing) -> str:
    """The first that holds. Each takes a search, so the later ones wait."""
    owner, provider = use.member.owner, provider_of(use)
    if provider is None or not isinstance(owner, Type | Module):
        return ""
    name, assigned, project = missing.name, assignment(owner, missing.name), use.frame.session.world.project
    if {*search(project, name, assigned)} - {*search(project, name, rf"\bdel +[\w.]+\.{re.escape(name)}\b")}:
        return "the project assigns it"
    if is_written(provider, name, assigned):
        return f"{use.package} assigns it from outside"
    found = _of_module(owner, missing) if isinstance(owner, Module) else _of_class(use, provider, owner, missing)
    return next(found, "")


def provider_of(use: Reference) -> Provider | None:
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


def _of_module(module: Module, missing: Missing) -> Iterator[str]:
    name, provider, scope = missing.name, module.provider, module.source
    if scope is None:
        return
    exported = rf"{_with_quoted(name)}.*setattr\({GAP}(?:sys\.)?modules\[{GAP}[\w.]+\.__module__"
    if any(getattr(each, "decorators", ()) for each in scope.block) and is_written(provider, name, exported):
        yield f"a decorator of {module.package} may add it to the module"
    hooked = rf"(?s)\A(?=.*meta_path).*modules\[{GAP}['\"]{re.escape(module.symbol)}['\"]{GAP}\](?!\.| *=)"
    if is_written(provider, "meta_path", hooked):
        yield f"an import hook of {module.package} fills the module"
    if name in imports.exported_names(module) and missing.exception != "ModuleNotFoundError" and provider.binaries:
        yield "it is in `__all__`, and compiled code may add it"
    if missing.exception == "ModuleNotFoundError" and re.search(rb"extend_path|declare_namespace", scope.file.data):
        yield f"other distributions can add to {module.symbol}"
    if missing.doubt == DYNAMIC:
        defined = rf"['\"]{re.escape(name)}['\"]|^(?:def|class) {re.escape(name)}\b"
        is_made = not module.stub and module.writes_names and is_written(provider, name, defined)
        if is_made or _is_listed(name, [scope.file]):
            yield DYNAMIC


def _of_class(use: Reference, provider: Provider, cls: Type, missing: Missing) -> Iterator[str]:
    name, doubt, ancestors = missing.name, missing.doubt, classes.ancestors(cls)
    made = rf"(?=.*\b{cls.symbol.rpartition('.')[2]}\()"
    if not doubt and is_written(provider, name, rf"{_with_quoted(name)}{made}.*setattr\({GAP}(?!self\b)\w+,{GAP}\w"):
        yield f"{use.package} assigns it from a table of names"
    for holder in (entry.node.name for entry in ancestors if entry.package):
        if is_written(provider, holder, rf"setattr\({GAP}{holder},{GAP}(?:\w|['\"][^'\"]*['\"] *[%+.])"):
            yield f"{use.package} adds attributes to the class as it runs"
    if reason := grafted(provider, f"{cls.symbol}.{name}"):
        yield reason
    if doubt == STUB and _is_in_source(ancestors, name):
        yield "only its stub lacks it"
    if not use.is_invoked and is_filled_by_compiled_code(cls):
        yield "compiled code may set it"
    if doubt == attributes.MAYBE_SUBCLASS and _is_in_subclass(use, provider, name):
        yield doubt
    if ("as it runs" in doubt or "metaclass" in doubt) and _is_listed(name, [entry.file for entry in ancestors]):
        yield doubt


def _with_quoted(name: str) -> str:
    """The start of a pattern for a whole file that has the name in quotes."""
    return rf"(?s)\A(?=.*['\"]{re.escape(name)}['\"])"


def _is_listed(name: str, files: Sequence[PythonFile]) -> bool:
    """Whether it stands in something like a table of names."""
    word = re.escape(name)
    quoted = rf"(?<!get\()(?<!pop\()['\"]{word}['\"](?! in |\](?! *=[^=]))"
    listed = rf"{quoted}|\n[ \t]+{word} *= *\d|,{GAP}{word} *=[^=]".encode()
    return any(re.search(listed, _DOCSTRING.sub(b"", file.data)) for file in files)


def _is_in_source(ancestors: Sequence[classes.Class], name: str) -> bool:
    stubs = (entry for entry in ancestors if entry.file.is_stub and entry.package)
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
