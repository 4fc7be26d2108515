"""argtypes-mismatch: the `argtypes` of a C function disagree with its prototype in the pinned header.

There are too many or too few, or one is of a kind that the parameter cannot take: a narrow integer for a pointer, a
pointer for a narrow integer, a floating type for an integer, or a pointer and a size in each other's places. Types
that only the library defines, such as handles and structures, are not compared.
"""

import re

from pincheck.checks._uses import found
from pincheck.flow.objects import Native
from pincheck.flow.values import External, Items, Value, force
from pincheck.model.finding import Finding
from pincheck.model.signature import Kind, Signature
from pincheck.uses.prototypes import enumerators, headers_of
from pincheck.uses.use import Store

CODE = "argtypes-mismatch"
_KINDS = {
    "pointer": r".*[*\[].*|(void|w?char)_p",
    "floating type": r"float|(long ?)?double",
    "wide integer": r"s?size_t|u?int64(_t)?|u?intptr_t|(unsigned |u)?long( ?long)?( int)?",
    "narrow integer": r"bool|unsigned|(unsigned |u)?(int(8|16|32)?(_t)?|short|char|byte)",
}


def check(use: Store) -> Finding | None:
    function, types = use.receiver, force(use.value)
    headers = headers_of(use.frame.session, function) if use.attribute == "argtypes" else None
    if not (headers and isinstance(function, Native) and isinstance(types, Items) and types.exact):
        return None
    declared, faults = [_declared(force(each)) for each in types.items], []
    for signature in function.signatures:
        enums = [bool(enumerators(headers, function.symbol, p)[0]) for p in signature.parameters]
        wanted = [_kind("int" if is_enum else p.type) for p, is_enum in zip(signature.parameters, enums, strict=True)]
        faults.append(_fault(signature, wanted, declared))
    if not faults or not all(faults):
        return None
    name, signature = function.symbol.rpartition(".")[2], function.signatures[0]
    prototype = ", ".join(f"{parameter.type} {parameter.label}".strip() for parameter in signature.parameters)
    notes = [("now", f"{name}({prototype})  {signature.span or ''}".strip())]
    return found(use, CODE, "error", f"{name}() {faults[0]}", notes=notes)


def _fault(signature: Signature, wanted: list[str], declared: list[str]) -> str:
    count = sum(parameter.kind != Kind.VAR_POSITIONAL for parameter in signature.parameters)
    if len(declared) < count or len(declared) > count == len(wanted):
        return f"takes {count} argument{'s' * (count != 1)}, and `argtypes` lists {len(declared)}"
    pairs = list(zip(wanted[:count], declared, strict=False))
    is_crossed = {("pointer", "wide integer"), ("wide integer", "pointer")} <= set(pairs)
    for parameter, pair in zip(signature.parameters, pairs, strict=False):
        kinds = set(pair)
        is_unlike = "floating type" in kinds or ("pointer" in kinds and (is_crossed or "narrow integer" in kinds))
        if all(pair) and len(kinds) > 1 and is_unlike:
            return f"takes a {pair[0]} for `{parameter.label}`, and `argtypes` has a {pair[1]} there"
    return ""


def _declared(value: Value) -> str:
    return _kind(value.symbol.removeprefix("ctypes.c_")) if isinstance(value, External) else ""


def _kind(written: str) -> str:
    plain = " ".join(word for word in written.split() if word != "const")
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), "")
