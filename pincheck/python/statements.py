"""Lowers tree-sitter's statements. Functions stay as they are, until their parts are asked for."""

from collections.abc import Callable, Iterable, Iterator

from tree_sitter import Node as Syntax

from pincheck.python.expressions import by_kind, lower, lower_arguments, lower_field, lower_optional, parts, text_of
from pincheck.python.nodes import (
    Argument,
    Assign,
    Attribute,
    Block,
    Call,
    ClassDef,
    Delete,
    Evaluate,
    Exit,
    Expression,
    FunctionDef,
    Handler,
    If,
    Import,
    Loop,
    Name,
    Operation,
    Share,
    Statement,
    Try,
    With,
)


class Lowering:
    """Lowers blocks of one file, and keeps each function's syntax by its offset."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.functions: dict[int, Syntax] = {}

    def block(self, node: Syntax | None) -> Block:
        statements: list[Statement] = []
        for child in node.named_children if node else ():
            lowering = _LOWERINGS.get(child.kind_id)
            if lowering is not None:
                statements += lowering(self, child)
        return tuple(statements)

    def _body(self, node: Syntax | None) -> Block:
        for child in reversed(node.children) if node else ():
            if child.type == "block":
                return self.block(child)
        return ()

    def _name(self, node: Syntax, field: str) -> str:
        child = node.child_by_field_name(field)
        text = text_of(child, self.data) if child else ""
        return text if text.isidentifier() else "".join(text.replace("\\", "").split())

    def _expression_statement(self, node: Syntax) -> Iterable[Statement]:
        (start, end), data = node.byte_range, self.data
        found: list[Statement] = []
        for child in node.named_children:
            kind = child.type
            if kind == "assignment":
                found.append(self._assign(child))
            elif kind == "augmented_assignment":
                target, operator = lower_field(child, "left", data), self._name(child, "operator")[:-1]
                value = Operation(start, end, operator, (target, lower_field(child, "right", data)))
                found.append(Assign(start, end, (target,), value))
            elif kind != "string" or data[child.start_byte] in b"fF":
                found.append(Evaluate(start, end, lower(child, data)))
        return found

    def _assign(self, node: Syntax) -> Assign:
        (start, end), data, inner = node.byte_range, self.data, node.children
        annotation = lower_optional(node, "type", data) if len(inner) > 3 or inner[-1].type == "type" else None
        targets = [lower(inner[0], data)]
        while (kind := inner[-1].type) == "assignment":
            inner = inner[-1].children
            targets.append(lower(inner[0], data))
        value = None if kind == "type" else lower(inner[-1], data)
        return Assign(start, end, tuple(targets), value, annotation)

    def _type_alias_statement(self, node: Syntax) -> Iterator[Statement]:
        target, value = lower_field(node, "left", self.data), lower_field(node, "right", self.data)
        if text_of(node, self.data)[4:].lstrip()[:1] == "(":
            # The grammar reads `type(x).name = value` as an alias.
            yield Evaluate(*node.byte_range, value)
        else:
            name = target.operands[0] if isinstance(target, Operation) and target.operands else target
            yield Assign(*node.byte_range, (name,), Operation(value.start, value.end, "type", (value,)))

    def _import_statement(self, node: Syntax) -> Iterator[Statement]:
        for child, name, alias in self._imported(node):
            yield Import(*child.byte_range, name, "", alias, 0, node.byte_range)

    def _import_from_statement(self, node: Syntax) -> Iterator[Statement]:
        spelling = self._name(node, "module_name")
        module = spelling.lstrip(".")
        level = len(spelling) - len(module)
        for child, name, alias in self._imported(node):
            yield Import(*child.byte_range, module, name, alias, level, node.byte_range)
        if node.named_children[-1].type == "wildcard_import":
            yield Import(*node.byte_range, module, "*", "", level, node.byte_range)

    def _imported(self, node: Syntax) -> Iterator[tuple[Syntax, str, str]]:
        for child in node.children_by_field_name("name"):
            if child.type == "aliased_import":
                yield child, self._name(child, "name"), self._name(child, "alias")
            else:
                yield child, text_of(child, self.data).replace(" ", ""), ""

    def _if_statement(self, node: Syntax) -> Block:
        otherwise: Block = ()
        alternatives = node.children_by_field_name("alternative") if node.child_count > 4 else ()
        for clause in reversed([node, *alternatives]):
            if clause.type == "else_clause":
                otherwise = self._body(clause)
            else:
                test = lower_field(clause, "condition", self.data)
                otherwise = (If(clause.start_byte, node.end_byte, test, self._body(clause), otherwise),)
        return otherwise

    def _for_statement(self, node: Syntax) -> Iterator[Statement]:
        source = lower_field(node, "right" if node.type == "for_statement" else "condition", self.data)
        otherwise = self._body(node.child_by_field_name("alternative"))
        yield Loop(*node.byte_range, lower_optional(node, "left", self.data), source, self._body(node), otherwise)

    _while_statement = _for_statement

    def _try_statement(self, node: Syntax) -> Iterator[Statement]:
        clauses = parts(node)
        handlers = tuple(self._handler(clause) for clause in clauses if clause.type.startswith("except"))
        last = {clause.type: clause for clause in clauses}
        otherwise, final = self._body(last.get("else_clause")), self._body(last.get("finally_clause"))
        yield Try(*node.byte_range, self._body(node), handlers, otherwise, final)

    def _handler(self, node: Syntax) -> Handler:
        caught = [self._as(child) for child in parts(node) if child.type != "block"]
        exceptions, target = caught[0] if caught else (None, None)
        if len(caught) > 1:
            exceptions = Operation(*node.byte_range, "tuple", tuple(value for value, _ in caught))
        return Handler(*node.byte_range, exceptions, target.id if isinstance(target, Name) else "", self._body(node))

    def _as(self, node: Syntax) -> tuple[Expression, Expression | None]:
        while node.type == "parenthesized_expression" and parts(node):
            node = parts(node)[0]
        if node.type == "as_pattern":
            return lower(node.named_children[0], self.data), lower_optional(node, "alias", self.data)
        return lower(node, self.data), None

    def _with_statement(self, node: Syntax) -> Block:
        body = self._body(node)
        items = [item for clause in parts(node) if clause.type == "with_clause" for item in parts(clause)]
        values = [value for item in items for value in parts(item)]
        for value in reversed([v for one in values for v in (parts(one) if one.type == "tuple" else [one])]):
            body = (With(*node.byte_range, *self._as(value), body, node.children[0].type == "async"),)
        return body

    def _match_statement(self, node: Syntax) -> Block:
        """Becomes a chain of `if`s whose tests say only what the patterns show of the subject's class."""
        subject = lower_field(node, "subject", self.data)
        otherwise: Block = ()
        body = node.child_by_field_name("body")
        for case in reversed(parts(body) if body else []):
            start, end = case.start_byte, case.start_byte
            unknown = Operation(start, end, "?")
            tests: list[Expression] = [unknown]
            captures: list[Statement] = []
            for child in parts(case):
                if child.type == "case_pattern":
                    captures += [Assign(start, end, (name,), unknown) for name in self._captures(child)]
                    tests += self._class_test(subject, child)
                    captures += [Evaluate(start, end, value) for value in self._compared(child)]
                elif child.type == "if_clause":
                    tests.append(lower(parts(child)[0], self.data))
            test = Operation(start, end, "and", tuple(tests))
            otherwise = (*captures, If(start, node.end_byte, test, self._body(case), otherwise))
        return (Evaluate(subject.start, subject.end, subject), *otherwise)

    def _class_test(self, subject: Expression, pattern: Syntax) -> Iterable[Expression]:
        if not any(child.type in ("class_pattern", "union_pattern", "as_pattern") for child in parts(pattern)):
            return ()
        start = pattern.start_byte
        arguments = Argument(start, start, subject), Argument(start, start, Operation(start, start, "?"))
        return (Call(start, start, Name(start, start, "isinstance"), arguments),)

    def _compared(self, node: Syntax) -> Iterator[Expression]:
        """The dotted names in a pattern, which are read as it is tried."""
        inner = parts(node)
        if node.type == "dotted_name" and len(inner) > 1:
            value: Expression = Name(*inner[0].byte_range, text_of(inner[0], self.data))
            for part in inner[1:]:
                value = Attribute(node.start_byte, part.end_byte, value, text_of(part, self.data))
            yield value
        for child in inner:
            yield from self._compared(child)

    def _captures(self, node: Syntax) -> Iterator[Name]:
        inner = parts(node)
        for child in inner[1:] if node.type in ("class_pattern", "keyword_pattern") else inner:
            if child.type == "identifier" and (node.type != "dotted_name" or len(inner) == 1):
                yield Name(*child.byte_range, text_of(child, self.data))
            else:
                yield from self._captures(child)

    def _return_statement(self, node: Syntax) -> Iterable[Statement]:
        (start, end), inner = node.byte_range, parts(node)
        leaving = Exit(start, end, node.type.partition("_")[0], lower(inner[0], self.data) if inner else None)
        return (Evaluate(*inner[1].byte_range, lower(inner[1], self.data)), leaving) if inner[1:] else (leaving,)

    _raise_statement = _break_statement = _continue_statement = _return_statement

    def _assert_statement(self, node: Syntax) -> Iterator[Statement]:
        start, end = node.byte_range
        test, *message = (lower(child, self.data) for child in parts(node))
        failure: Block = (
            *(Evaluate(start, end, value) for value in message),
            Exit(end, end, "raise", Name(end, end, "AssertionError")),
        )
        yield If(start, end, test, (), failure)

    def _delete_statement(self, node: Syntax) -> Iterator[Statement]:
        for child in parts(node):
            for target in parts(child) if child.type in ("expression_list", "tuple") else [child]:
                yield Delete(*target.byte_range, lower(target, self.data))

    def _global_statement(self, node: Syntax) -> Iterator[Statement]:
        names = tuple(text_of(child, self.data) for child in parts(node))
        yield Share(*node.byte_range, names, node.type == "global_statement")

    _nonlocal_statement = _global_statement

    def _print_statement(self, node: Syntax) -> Iterator[Statement]:
        yield Evaluate(*node.byte_range, lower(node, self.data))

    def _exec_statement(self, node: Syntax) -> Iterator[Statement]:
        return self._print_statement(node)

    def _decorated_definition(self, node: Syntax) -> Iterator[Statement]:
        *marks, definition = parts(node)
        decorators = tuple(lower(parts(mark)[0], self.data) for mark in marks if parts(mark))
        if definition.type == "class_definition":
            yield from self._class_definition(definition, decorators)
        elif definition.type == "function_definition":
            yield from self._function_definition(definition, decorators)

    def _function_definition(self, node: Syntax, decorators: tuple[Expression, ...] = ()) -> Iterator[Statement]:
        start, end = node.byte_range
        self.functions[start] = node
        yield FunctionDef(start, end, self._name(node, "name"), decorators, self.data.startswith(b"async", start))

    def _class_definition(self, node: Syntax, decorators: tuple[Expression, ...] = ()) -> Iterator[Statement]:
        arguments = lower_arguments(node.child_by_field_name("superclasses"), self.data)
        yield ClassDef(*node.byte_range, self._name(node, "name"), decorators, arguments, self._body(node))


_LOWERINGS: dict[int, Callable[[Lowering, Syntax], Iterable[Statement]]] = by_kind(
    {name[1:]: method for name, method in vars(Lowering).items() if name.endswith(("_statement", "_definition"))}
)
