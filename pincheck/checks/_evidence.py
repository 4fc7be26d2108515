"""Which checks apply to which use, gravest first, so that one fault is one finding."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from pincheck.checks import (
    abstract_missing,
    argument_ignored,
    argument_moved,
    call_rejected,
    default_changed,
    kind_changed,
    name_deprecated,
    name_missing,
    override_mismatch,
    result_mismatch,
)
from pincheck.checks._uses import Objection
from pincheck.flow import attributes, calls, classes
from pincheck.flow.objects import Bound, Function, Instance, Missing, Native, Type, Unread
from pincheck.flow.session import Session
from pincheck.flow.trace import Raises
from pincheck.flow.values import force, members
from pincheck.model.finding import Finding
from pincheck.uses.definitions import value_of
from pincheck.uses.following import follow
from pincheck.uses.use import Invocation, Key, Override, Reference, Store, Unpacking, Use


def packages_of(use: Use) -> set[str]:
    """The pinned packages whose revisions decide what becomes of it."""
    if type(use) is Unpacking:
        return packages_of(use.source)
    if type(use) is Invocation:
        return {use.package, *(place.callee.package for place in use.trace.reached)}
    if type(use) is Reference:
        bases = classes.order(use.member.owner) if isinstance(use.member.owner, Type) else ()
        return {use.package, use.member.value.package, *(base.package for base in bases)} - {""}
    return {use.package}


def is_missing(use: Use) -> bool:
    return type(use) is Reference and isinstance(use.member.value, Missing)


def objection_to(use: Use) -> Objection | None:
    if type(use) is Reference:
        return name_missing.check(use)
    if type(use) is Invocation:
        return call_rejected.check(use) or abstract_missing.check(use)
    if type(use) is Store:
        return kind_changed.check_store(use)
    if type(use) is Unpacking:
        return result_mismatch.check(use)
    return override_mismatch.check(use) if type(use) is Override else None


def by_symbol(use: Use, session: Session) -> Use | None:
    """A use of an attribute at a revision where its receiver's class is not inferred, as if that were the same."""
    callee = use.callee if type(use) is Invocation else None
    receiver = callee.receiver if isinstance(callee, Bound) else use.receiver if type(use) is Store else None
    owner = use.member.owner if type(use) is Reference else receiver.cls if isinstance(receiver, Instance) else None
    cls = session.resolve(owner.symbol) if isinstance(owner, Type) and owner.package and not use.unchecked else None
    if not isinstance(cls, Type):
        return None
    member = attributes.find(classes.any_instance(cls), use.name)
    if member.owner is None or isinstance(member.value, Missing):
        return None
    if type(use) is Invocation:
        trace = follow(session, force(member.value), use.arguments)
        return replace(use, callee=force(member.value), trace=trace) if trace.reached else None
    return replace(use, receiver=classes.any_instance(cls)) if type(use) is Store else replace(use, member=member)


def settles(then: Use, now: Use, objection: Objection) -> bool:
    """Whether being sound at another revision removes the doubt: what is presumed now must have held then."""
    if objection.doubt in (attributes.MAYBE_OTHER, calls.MAYBE_OTHER) and _holder(then) != _holder(now):
        return False
    if type(then) is Invocation and isinstance(then.trace.result, Raises):
        return False
    return objection.opaque <= (then.trace.presumed if type(then) is Invocation else set())


def overruling(
    use: Use, objection: Objection, witness: Use | None, uses_in: Callable[[Session], Mapping[Key, Use]]
) -> str | None:
    """For a stub's objection: nothing if the source takes the use, or why it is unchecked. None if it stands."""
    if not objection.is_stubbed:
        return None
    by_source = uses_in(use.frame.session.without_stubs).get(use.key)
    again = objection_to(by_source) if by_source and not by_source.unchecked else None
    if by_source and not (by_source.unchecked or again):
        return ""
    # Stubs grow more exact, so that stars once took a value says nothing.
    was_sound = type(witness) is Invocation and all(slot.places for slot in witness.slots)
    is_shown = (again is not None and not again.is_stubbed) or not objection.is_weak(was_sound)
    return None if is_shown else "a stub may be stricter than the code"


def _holder(use: Use) -> list[str]:
    return getattr(use.trace.target if type(use) is Invocation else use, "symbol", "").split(".")[-2:]


def _has_several_receivers(use: Invocation) -> bool:
    receivers = (each.receiver for each in members(use.callee) if type(each) is Bound)
    return len({each.cls.symbol.rpartition(".")[2] for each in receivers if type(each) is Instance}) > 1


def is_ignored(then: Use, now: Use) -> bool:
    return type(then) is Invocation and type(now) is Invocation and bool(argument_ignored.ignored_slots(then, now))


def changes(then: Use, now: Use, *, is_recent: bool) -> tuple[Finding | None, Finding | None]:
    """Between two sound uses: what holds whenever it was written, and what holds if it was written for `then`."""
    lasting = as_written = None
    if type(then) is Invocation and type(now) is Invocation:
        if (_has_several_receivers(then) or _has_several_receivers(now)) and _holder(then) != _holder(now):
            return None, None  # Each revision only saw another of the classes first.
        as_written = argument_moved.check(then, now)
        lasting = argument_ignored.check(then, now) or kind_changed.check_call(then, now)
        if is_recent and not (as_written or lasting):
            as_written = default_changed.check(then, now)
    elif type(then) is Unpacking and type(now) is Unpacking:
        as_written = result_mismatch.check_order(then, now)
    elif type(then) is Reference and type(now) is Reference:
        lasting = kind_changed.check(then, now)
    elif type(then) is Override and type(now) is Override:
        lasting = override_mismatch.check_order(then, now)
    return lasting or (name_deprecated.check(then, now) if is_recent else None), as_written


def rehearse(use: Use) -> bool:
    """Read all that comparing a use would, which the ledger then holds. False if that takes a search of a package."""
    if type(use) is Override and use.function.signature != use.base.signature:
        return False
    if type(use) is Invocation and any(argument_ignored.is_out_of_sight(use, slot) for slot in use.slots):
        return False
    if not (use.unchecked or objection_to(use)):
        changes(use, use, is_recent=True)
    return True


def is_lost(then: Use, now: Use) -> bool:
    """Whether a call that was checked is now out of sight because its callee cannot be read."""
    if (
        not (type(then) is Invocation and then.origins and isinstance(then.trace.target, Function | Native))
        or now.guards.reason
    ):
        return False
    value = value_of(now.frame.session, then.trace.target.symbol)
    if isinstance(value, Native):
        return not value.signatures
    return isinstance(value, Unread)
