"""Checks a file one top-level statement at a time, keeping the outcomes that no edit has reached."""

import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pincheck.api import stdlib
from pincheck.api.provider import Provider, called_names
from pincheck.api.sites import STAR, sites_of
from pincheck.engine.code import Code
from pincheck.engine.outcome import Checked, Outcome, total
from pincheck.engine.plan import Trial
from pincheck.engine.watched import spoiled_by
from pincheck.flow.bits import CALLED, SEARCHED, SKIPS_MODULE, global_bits, import_bits, name_bits
from pincheck.flow.memo import LEDGER
from pincheck.model.errors import NoVerdictError
from pincheck.model.report import Unchecked
from pincheck.model.span import Span
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Assign, Evaluate, Import, Literal, Name, Statement
from pincheck.python.walk import start_of

_TESTS = re.compile(r"(?:^|/)(?:test_[^/]*|tests|[^/]*_tests?)\.py$")
"""Other files seldom call what these define."""


class Unit(Struct, array_like=True):
    text: int
    """A hash of the statement as it is written."""
    names: tuple[str, ...]
    """The globals that it binds or changes."""
    calls: bytes
    """The names that it calls, whose parameters hold what it passes."""
    line: int
    mask: bytes = b""
    outcome: Outcome | None = None


class Checker:
    def __init__(
        self,
        code: Code,
        trials: Sequence[Trial],
        known: Mapping[str, Checked],
        edited: Sequence[str],
        imports: Collection[str] = (),
        counts: Mapping[str, Mapping[bytes, int]] | None = None,
    ) -> None:
        """`edited` holds new and removed files too. `imports` are the top-level names that came, went or moved."""
        self._imports, self._counts = imports, counts or {}
        self.code, self.trials, self._known, self._edited = code, trials, dict(known), set(edited)
        self._new_words: set[int] = set()
        self._aligned: dict[str, list[Unit]] = {}

    @cached_property
    def _dirty(self) -> list[int]:
        """The bits of each global that an edit touched."""
        if not self._known:
            return []
        if (dirty := spoiled_by(self._known, self.code.digests)) is None:
            self._known = {}
            return []
        dirty += map(import_bits, self._imports)
        for path in self._edited:
            old = _unpacked(self._known[path]) if path in self._known else []
            bound, changed = {name for unit in old for name in unit.names}, self._align(path, old)
            names = {name for unit in changed for name in unit.names}
            if STAR in names:
                self._known = {}
                return []
            dirty += [name_bits(path, name) for name in ("", *self._recounted(path))]
            heads = {name.partition(".")[0] for name in names}
            dirty += [global_bits(path, name, False) for name in heads]
            dirty += [global_bits(path, name, True) for name in heads if name in bound]
            dirty += {name_bits(CALLED, name) for unit in changed for name in unit.calls.decode().split()}
        return dirty

    def _recounted(self, path: str) -> list[str]:
        """The patterns whose number of matches an edit changed."""
        counts = self._counts.get(path, {}).items()
        is_gone = path not in self.code.digests
        return [repr(each) for each, count in counts if is_gone or self.code.provider.file(path).count(each) != count]

    def _is_dirty(self, mask: bytes) -> bool:
        read = int.from_bytes(mask, "little")
        if any(read & bits == bits for bits in self._dirty):
            return True
        searched = name_bits(SEARCHED, "")
        return read & searched == searched and any(read & bits == bits for bits in self._new_words)

    def stale(self) -> dict[str, int]:
        """The files to check, each with how much work it may be."""
        self._dirty  # noqa: B018 - finding it may drop all that is known
        paths = (
            p
            for p in self.code.digests
            if p in self._edited or p not in self._known or self._is_dirty(self._known[p].mask)
        )
        share = 20 if self._known and not self._imports else 1
        return {path: len(self.code.tree.read(path)) // share for path in paths}

    def _align(self, path: str, old: list[Unit]) -> list[Unit]:
        """Carry over the outcomes before and after the edited statements, and give those, old and new."""
        try:
            new = _units(self.code.provider.file(path)) if path in self.code.digests else []
        except (NoVerdictError, RecursionError):
            return [Unit(0, (STAR,), b"", 0)]
        limit = min(len(old), len(new))
        head = next((i for i in range(limit) if old[i].text != new[i].text), limit)
        tail = next((i for i in range(limit - head) if old[-1 - i].text != new[-1 - i].text), limit - head)
        for index in (*range(head), *range(-tail, 0)):
            new[index].mask, new[index].outcome = old[index].mask, _shifted(old[index], new[index].line)
        self._aligned[path] = new
        if len(new) > head + tail:
            file = self.code.provider.file(path)
            statements = file.outline.statements
            start, end = statements[head - 1].end if head else 0, statements[-tail].start if tail else None
            self._new_words |= {
                name_bits(SEARCHED, word) for word in set(re.findall(r"\w+", file.data[start:end].decode()))
            }
        return old[head : len(old) - tail] + new[head : len(new) - tail]

    def check(self, path: str) -> Checked:
        digest = self.code.digests[path]
        try:
            file = self.code.provider.file(path)
            if not self.code.may_use_pins(path):
                return Checked(digest, Outcome(), units=_packed(_units(file)))
            units = (self._aligned.get(path) or _unpacked(self._known[path])) if path in self._known else []
            units = units or _units(file)
            mask = self._judge(file, units)
            file.drop_syntax()
            if _TESTS.search(path):
                file.drop_bodies()
        except NoVerdictError as error:
            return Checked(digest, Outcome(problems=[str(error)]))
        except RecursionError:
            return Checked(
                digest, Outcome(problems=[f"{path} is past the nesting limit. Flatten it, or add it to `exclude`."])
            )
        outcome = total([*(unit.outcome for unit in units if unit.outcome), _unparsed(file)])
        return Checked(digest, outcome, _as_bytes(mask), _packed(units))

    def _judge(self, file: PythonFile, units: list[Unit]) -> int:
        """Gives what all the statements read."""
        mask = 0
        for unit, statement in zip(units, file.outline.statements, strict=True):
            if _is_inert(statement, self.code.provider):
                unit.outcome = Outcome()
            elif unit.outcome is None or self._is_dirty(unit.mask):
                from pincheck.engine.judge import judge

                LEDGER.mask = 0
                unit.outcome = judge(self.trials, file.path, statement)
                unit.mask, mask = _as_bytes(LEDGER.mask), mask | LEDGER.mask
            else:
                mask |= int.from_bytes(unit.mask, "little")
        return mask


def _is_inert(statement: Statement, project: Provider) -> bool:
    """A docstring, a plain constant or an import from the standard library uses no pin."""
    if type(statement) is Import:
        top = statement.module.partition(".")[0]
        return not statement.level and top in stdlib.NAMES and top not in project.roots
    if type(statement) is Assign:
        is_plain = statement.annotation is None and all(type(target) is Name for target in statement.targets)
        return is_plain and type(statement.value) is Literal
    return type(statement) is Evaluate and type(statement.value) is Literal


def _units(file: PythonFile) -> list[Unit]:
    salt = (
        file.data
        if file.path.endswith(".ipynb") or SKIPS_MODULE in file.data
        else b"%d%d" % (file.outline.error is None, file.postpones_annotations)
    )
    return [_unit(file, statement, salt) for statement in file.outline.statements]


def _unit(file: PythonFile, statement: Statement, salt: bytes) -> Unit:
    first, last = statement.statement if type(statement) is Import else (start_of(statement), statement.end)
    first = file.data.rfind(b"\n", 0, first) + 1
    text = b"%d " % (statement.start - first) + salt + file.data[first:last]
    shared = re.findall(rb"\w+", b" ".join(re.findall(rb"global ([\w, ]+)", text))) if b"global " in text else ()
    names = (*sites_of((statement,)), *(name.decode() for name in shared))
    return Unit(
        zlib.crc32(text) << 31 ^ zlib.adler32(text), names, b" ".join(called_names(text)), file.span(first, first).line
    )


def _shifted(unit: Unit, line: int) -> Outcome | None:
    """Findings hold offsets of many kinds, so they are worked out again."""
    outcome, by = unit.outcome, line - unit.line
    if outcome is None or outcome.findings or outcome.suspects:
        return None
    moved = [
        replace(u, span=replace(u.span, line=u.span.line + by, end_line=u.span.end_line + by))
        for u in outcome.unchecked
    ]
    return replace(outcome, unchecked=moved)


def _unparsed(file: PythonFile) -> Outcome:
    if (error := file.outline.error) is None:
        return Outcome()
    span: Span = file.span(error, error)
    if re.search(rb"\{\{ *\w|\{%", b"".join(line.encode() for line in file.lines(error, error))):
        return Outcome(unchecked=[Unchecked(span, "", "", "the file is a template")])
    return Outcome(
        problems=[f"{span} has a syntax error, and the file may use a pinned package. Mend it, or add it to `exclude`."]
    )


def _as_bytes(mask: int) -> bytes:
    return mask.to_bytes((mask.bit_length() + 7) // 8, "little")


def _packed(units: list[Unit]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(units), 1)


def _unpacked(checked: Checked) -> list[Unit]:
    return msgspec.msgpack.decode(zlib.decompress(checked.units), type=list[Unit]) if checked.units else []
