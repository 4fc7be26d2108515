"""Follows a file's statements, and notes each call that it cannot see into."""

import ast
import operator
import warnings
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from msgspec import Struct

from pincheck.pins.data import FormatError
from pincheck.pins.folding import library
from pincheck.pins.folding.values import (
    MOST_ITEMS,
    Choice,
    File,
    Function,
    Opaque,
    across,
    as_text,
    either,
    elements,
    is_known,
    options,
    truth,
)
from pincheck.pins.located import Document, cut, join

Scope = ChainMap[str, Any]

_MOST_STEPS = 500_000
_DEEPEST_CALL = 8
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, holder: item in holder,
    ast.NotIn: lambda item, holder: item not in holder,
}
_ANY_PYTHON_3 = Choice(((3, 8, 0), (3, 99, 0)))


class Call(Struct, frozen=True):
    name: str
    keywords: dict[str, Any]
    """Under `**`, anything that was spread into the call and is not known."""
    line: int


class Walk:
    """`read` takes a path from the file's own folder."""

    def __init__(self, document: Document, read: library.Read) -> None:
        self.document = document
        self.read = read
        self.calls: list[Call] = []
        self._steps = 0
        self._results: list[list[Any]] = [[]]

    def module(self, document: Document) -> Scope:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                body = ast.parse(document.text).body
        except (SyntaxError, ValueError, MemoryError) as error:
            message = f"this is not Python that can be read here ({getattr(error, 'msg', error)}); correct it"
            raise FormatError(getattr(error, "lineno", None) or 1, message) from None
        scope: Scope = ChainMap({"__name__": "__main__", "__file__": document.path.rpartition("/")[2]})
        self._within(document, lambda: self.block(body, scope))
        return scope

    def block(self, body: Sequence[ast.stmt], scope: Scope) -> bool:
        """Whether it surely leaves early."""
        return any(self._statement(node, scope) for node in body)

    def invoke(self, function: Function, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        if len(self._results) > _DEEPEST_CALL:
            return Opaque()
        node, scope = function.node, function.scope.new_child()
        names = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]

        def run() -> None:
            scope.update({name: Opaque() for name in names})
            for name, default in zip(reversed(names), reversed(node.args.defaults), strict=False):
                scope[name] = self.value(default, function.scope)
            scope.update(dict(zip(names, arguments, strict=False)) | keywords)
            if node.args.vararg:
                scope[node.args.vararg.arg] = arguments[len(names) :]
            if node.args.kwarg:
                scope[node.args.kwarg.arg] = {key: item for key, item in keywords.items() if key not in names}
            if isinstance(node, ast.Lambda):
                self._results[-1].append(self.value(node.body, scope))
            else:
                self.block(node.body, scope)

        return either(*self._within(function.document, run))

    def _within(self, document: Document, run: Callable[[], object]) -> list[Any]:
        outer, self.document = self.document, document
        self._results.append([])
        run()
        self.document = outer
        return self._results.pop()

    def _statement(self, node: ast.stmt, scope: Scope) -> bool:
        match node:
            case ast.Assign(targets, value):
                result = self.value(value, scope)
                for target in targets:
                    self._assign(target, result, scope)
            case ast.AnnAssign(target=target, value=value) if value:
                self._assign(target, self.value(value, scope), scope)
            case ast.AugAssign(target, op, value):
                left, right = self.value(target, scope), self.value(value, scope)
                if isinstance(left, list):
                    library.call_method(left, "extend", [right], {}, self.read)
                else:
                    self._assign(target, across(lambda a, b: _binary(op, a, b), left, right), scope)
            case ast.Expr(ast.Yield(value)) if value:
                results = self._results[-1]
                results[:] = [[*elements(results[0] if results else None), self.value(value, scope)]]
            case ast.Expr(value):
                self.value(value, scope)
            case ast.FunctionDef(name=name):
                scope[name] = Function(node, scope, self.document)
            case ast.Import(names):
                scope.update({alias.asname: Opaque(alias.name) for alias in names if alias.asname})
            case ast.ImportFrom(module, names):
                scope.update({alias.asname or alias.name: Opaque(f"{module}.{alias.name}") for alias in names})
            case ast.If(test, body, orelse):
                answer = truth(self.value(test, scope))
                return (
                    self._branches([body, orelse], scope)
                    if answer is None
                    else self.block(body if answer else orelse, scope)
                )
            case ast.For(target, source, body):
                for item in library.lines_or_elements(self.value(source, scope), self.read):
                    self._assign(target, item, scope)
                    self.block(body, scope)
            case ast.With(items, body):
                for each in items:
                    if each.optional_vars:
                        self._assign(each.optional_vars, self.value(each.context_expr, scope), scope)
                return self.block(body, scope)
            case ast.Try(body, _, orelse, finalbody):
                return self.block([*body, *orelse, *finalbody], scope)
            case ast.Return(value) if value:
                self._results[-1].append(self.value(value, scope))
        return isinstance(node, ast.Return | ast.Continue | ast.Break | ast.Raise)

    def _branches(self, bodies: list[list[ast.stmt]], scope: Scope) -> bool:
        """Follow each. A list that either adds to gets all of it, and a name that they set differently is a choice."""
        own = scope.maps[0]
        before = dict(own)
        outcomes = []
        for body in bodies:
            if not self.block(body, scope):
                outcomes.append(dict(own))
            own.clear()
            own.update(before)
            self._steps += len(before) // 20
        for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
            own[name] = either(*(outcome[name] for outcome in outcomes if name in outcome))
        return not outcomes

    def _assign(self, target: ast.expr, value: Any, scope: Scope) -> None:
        match target:
            case ast.Name(name):
                scope[name] = value
            case ast.Tuple(targets) | ast.List(targets):
                for index, each in enumerate(targets):
                    self._assign(each, across(operator.getitem, value, index), scope)
            case ast.Subscript(owner, key):
                across(lambda o, k: operator.setitem(o, k, value), self.value(owner, scope), self.value(key, scope))

    def value(self, node: ast.expr | None, scope: Scope) -> Any:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise FormatError(getattr(node, "lineno", 1), "folding it is past the limit; list the pins plainly")
        match node:
            case None:
                return None
            case ast.Constant(str(text)):
                return self._located(text, node)
            case ast.Constant(constant):
                return constant
            case ast.Name(name):
                return scope.get(name, Opaque(name))
            case ast.JoinedStr(parts):
                values = [
                    self.value(part.value, scope)
                    if isinstance(part, ast.FormattedValue)
                    else self._located(str(getattr(part, "value", "")), node)
                    for part in parts
                ]
                return across(lambda *each: join(map(as_text, each)), *values)
            case ast.List(items) | ast.Set(items):
                return self._spread(items, scope)
            case ast.Tuple(items):
                return tuple(self._spread(items, scope))
            case ast.Dict(keys, items):
                return self._mapping([(self.value(k, scope), v) for k, v in zip(keys, items, strict=True)], scope)
            case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
                return [self.value(item, inner) for inner in self._rounds(loops, scope.new_child())]
            case ast.DictComp(key, item, loops):
                pairs = [(self.value(key, s), self.value(item, s)) for s in self._rounds(loops, scope.new_child())]
                return {name: each for name, each in pairs if isinstance(name, str)}
            case ast.BinOp(left, op, right):
                return across(lambda a, b: _binary(op, a, b), self.value(left, scope), self.value(right, scope))
            case ast.BoolOp(connective, operands):
                return self._logical(isinstance(connective, ast.Or), operands, scope)
            case ast.UnaryOp(ast.Not(), operand):
                answer = truth(self.value(operand, scope))
                return Opaque() if answer is None else not answer
            case ast.UnaryOp(ast.USub(), operand):
                return across(operator.neg, self.value(operand, scope))
            case ast.Compare(left, [comparison], [right]):
                compare = _COMPARISONS[type(comparison)]
                sides = self.value(left, scope), self.value(right, scope)
                return across(lambda a, b: compare(a, b) if is_known(a) and is_known(b) else Opaque(), *sides)
            case ast.IfExp(test, body, orelse):
                answer = truth(self.value(test, scope))
                return either(
                    *(self.value(n, scope) for n, on in ((body, True), (orelse, False)) if answer in (on, None))
                )
            case ast.Slice(lower, upper, step):
                return across(slice, *(self.value(part, scope) for part in (lower, upper, step)))
            case ast.Subscript(owner, key):
                return across(_item, self.value(owner, scope), self.value(key, scope))
            case ast.Attribute(owner, name):
                return across(lambda each: _attribute(each, name), self.value(owner, scope))
            case ast.NamedExpr(target, value):
                scope[target.id] = self.value(value, scope)
                return scope[target.id]
            case ast.Lambda():
                return Function(node, scope, self.document)
            case ast.Call():
                return self.call(node, scope)
        return Opaque()

    def call(self, node: ast.Call, scope: Scope) -> Any:
        arguments = self._spread(node.args, scope)
        keywords = self._mapping([(keyword.arg, keyword.value) for keyword in node.keywords], scope)
        method = node.func.attr if isinstance(node.func, ast.Attribute) else ""
        callee = self.value(node.func.value if isinstance(node.func, ast.Attribute) else node.func, scope)
        if isinstance(callee, Function) and not method:
            return self.invoke(callee, arguments, keywords)
        if not isinstance(callee, Opaque):
            return across(
                lambda c, *a: library.call_method(c, method, list(a), keywords, self.read), callee, *arguments
            )
        name = f"{callee.name}.{method}" if method else callee.name
        self.calls.append(Call(name, keywords, node.lineno))
        return across(lambda *each: library.call_function(name, list(each), keywords, self.read), *arguments)

    def _logical(self, stops_at: bool, operands: list[ast.expr], scope: Scope) -> Any:
        possible = []
        for operand in operands:
            value = self.value(operand, scope)
            if truth(value) in (stops_at, None) or operand is operands[-1]:
                possible.append(value)
            if truth(value) is stops_at:
                break
        return either(*possible)

    def _spread(self, nodes: list[ast.expr], scope: Scope) -> list[Any]:
        found: list[Any] = []
        for node in nodes:
            starred = isinstance(node, ast.Starred)
            found += (
                elements(self.value(node.value, scope)) if isinstance(node, ast.Starred) else [self.value(node, scope)]
            )
            self._steps += starred * len(found) // 20
        return found[:MOST_ITEMS]

    def _mapping(self, pairs: list[tuple[Any, ast.expr]], scope: Scope) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, node in pairs:
            value = self.value(node, scope)
            if key is None:
                for option in options(value):
                    found |= option if isinstance(option, dict) else {"**": option}
            elif isinstance(key, str):
                found[key] = value
        return found

    def _rounds(self, loops: list[ast.comprehension], scope: Scope) -> Iterator[Scope]:
        if not loops:
            yield scope
            return
        for item in library.lines_or_elements(self.value(loops[0].iter, scope), self.read):
            self._steps += 1
            self._assign(loops[0].target, item, scope)
            if all(truth(self.value(test, scope)) is not False for test in loops[0].ifs):
                yield from self._rounds(loops[1:], scope)

    def _located(self, text: str, node: ast.expr) -> str:
        start = self._offset(node.lineno, node.col_offset)
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.document.locate(text, start + 1, end)

    def _offset(self, line: int, byte: int) -> int:
        starts = self.document.line_starts
        start = starts[min(line, len(starts)) - 1]
        return start + len(self.document.text[start : start + byte].encode()[:byte].decode(errors="ignore"))


def _binary(op: ast.operator, left: Any, right: Any) -> Any:
    if isinstance(op, ast.Div) and isinstance(left, File):
        return File(library.join_paths([left, right]))
    if isinstance(op, ast.Mod) and isinstance(left, str):
        return library.interpolate(left, right)
    if isinstance(op, ast.BitOr) and isinstance(left, dict):
        return left | right
    if isinstance(op, ast.Add | ast.BitOr):
        if isinstance(left, list | tuple) or isinstance(right, list | tuple):
            return [*elements(left), *elements(right)][:MOST_ITEMS]
        if isinstance(left, str) or isinstance(right, str):
            return join([as_text(left), as_text(right)])
    return Opaque()


def _item(owner: Any, key: Any) -> Any:
    if isinstance(owner, str) and not is_known(owner):
        return Opaque()
    if isinstance(owner, str) and isinstance(key, slice) and key.step is None:
        return cut(owner, key.start or 0, key.stop)
    return owner[key]


def _attribute(owner: Any, name: str) -> Any:
    if isinstance(owner, File) and name == "parent":
        return File(library.join_paths([owner, ".."]))
    if isinstance(owner, tuple) and name in ("major", "minor"):
        return owner[name == "minor"]
    dotted = f"{owner.name}.{name}" if isinstance(owner, Opaque) else ""
    return _ANY_PYTHON_3 if dotted == "sys.version_info" else Opaque(dotted)
