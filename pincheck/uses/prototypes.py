"""What the headers of a C library say of one of its functions."""

from pincheck.flow.objects import Native
from pincheck.flow.session import Session
from pincheck.flow.values import Value
from pincheck.model.definition import Declarations
from pincheck.model.signature import Parameter


def headers_of(session: Session, callee: Value) -> Declarations | None:
    """None unless it is a C function."""
    library = callee.symbol.partition(".")[0] if isinstance(callee, Native) else ""
    if not session.world.packages.has_library(library):
        return None
    declarations: Declarations | None = getattr(session.top(library), "declarations", None)
    return declarations


def enumerators(headers: Declarations, function: str, parameter: Parameter) -> tuple[dict[str, int], bool]:
    """The values that a parameter of an enum type takes, and whether those are all of them."""
    words = [word for word in parameter.type.split() if word not in ("const", "enum")]
    enum = f"{function.partition('.')[0]}.{words[0]}" if len(words) == 1 and words[0].isidentifier() else ""
    if not enum or (definition := headers.find(enum)) is None or definition.kind != "enum":
        return {}, False
    members = {name: headers.find(f"{enum}.{name}") for name in headers.members(enum)}
    values = {name: int(member.value) for name, member in members.items() if member and member.value}
    return values, len(values) == len(members) and not headers.is_open(enum)
