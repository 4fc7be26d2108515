"""Which checks apply to which use, gravest first, so that one fault is one finding."""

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
from pincheck.flow import attributes, classes
from pincheck.flow.objects import Function, Missing, Native, Type, Unread
from pincheck.flow.session import Session
from pincheck.model.finding import Finding
from pincheck.uses.definitions import value_of
from pincheck.uses.use import Invocation, Override, Reference, Store, Unpacking, Use


def packages_of(use: Use) -> set[str]:
    """The pinned packages whose revisions decide what becomes of it."""
    if isinstance(use, Unpacking):
        return packages_of(use.source)
    if isinstance(use, Invocation):
        return {use.package, *(place.callee.package for place in use.trace.reached)}
    if isinstance(use, Reference):
        bases = classes.order(use.member.owner) if isinstance(use.member.owner, Type) else ()
        return {use.package, use.member.value.package, *(base.package for base in bases)} - {""}
    return {use.package}


def objection_to(use: Use) -> Objection | None:
    if isinstance(use, Reference):
        return name_missing.check(use)
    if isinstance(use, Invocation):
        return call_rejected.check(use) or abstract_missing.check(use)
    if isinstance(use, Store):
        return kind_changed.check_store(use)
    if isinstance(use, Unpacking):
        return result_mismatch.check(use)
    return override_mismatch.check(use) if isinstance(use, Override) else None


def by_symbol(use: Reference, session: Session) -> Reference | None:
    """A missing attribute at a revision where its receiver's class is not inferred, as if that were the same."""
    owner = use.member.owner
    if not (isinstance(use.member.value, Missing) and isinstance(owner, Type) and owner.package):
        return None
    cls = session.resolve(owner.symbol)
    member = attributes.find(classes.any_instance(cls), use.name) if isinstance(cls, Type) else None
    return replace(use, member=member) if member and member.owner and not isinstance(member.value, Missing) else None


def presumed_by(use: Use) -> set[str]:
    return use.trace.presumed if isinstance(use, Invocation) else set()


def is_ignored(then: Use, now: Use) -> bool:
    return (
        isinstance(then, Invocation) and isinstance(now, Invocation) and bool(argument_ignored.ignored_slots(then, now))
    )


def changes(then: Use, now: Use, *, is_recent: bool) -> tuple[Finding | None, Finding | None]:
    """Between two sound uses: what holds whenever it was written, and what holds if it was written for `then`."""
    lasting = as_written = None
    if isinstance(then, Invocation) and isinstance(now, Invocation):
        as_written = argument_moved.check(then, now)
        lasting = argument_ignored.check(then, now)
        if is_recent and not (as_written or lasting):
            as_written = default_changed.check(then, now)
    elif isinstance(then, Unpacking) and isinstance(now, Unpacking):
        as_written = result_mismatch.check_order(then, now)
    elif isinstance(then, Reference) and isinstance(now, Reference):
        lasting = kind_changed.check(then, now)
    elif isinstance(then, Override) and isinstance(now, Override):
        lasting = override_mismatch.check_order(then, now)
    return lasting or (name_deprecated.check(then, now) if is_recent else None), as_written


def is_lost(then: Use, now: Use) -> bool:
    """Whether a call that was checked is now out of sight because its callee cannot be read."""
    if (
        not (isinstance(then, Invocation) and then.origins and isinstance(then.trace.target, Function | Native))
        or now.guards.reason
    ):
        return False
    value = value_of(now.frame.session, then.trace.target.symbol)
    if isinstance(value, Native):
        return not value.signatures
    return isinstance(value, Unread)
