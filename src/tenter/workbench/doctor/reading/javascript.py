"""Translate JavaScript into Python's syntax tree, closely enough for one reader to follow both."""

import ast
from collections.abc import Iterator
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from tenter.workbench.doctor.reading.text import HOLE

_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_COMPARISONS = {"===": ast.Eq, "==": ast.Eq, "!==": ast.NotEq, "!=": ast.NotEq}
_LOGIC = {"||": ast.Or, "??": ast.Or, "&&": ast.And}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def parse_javascript(code: bytes) -> Node:
    return Parser(Language(tree_sitter_javascript.language())).parse(code).root_node


def descendants(root: Node) -> Iterator[Node]:
    """In the order of the text, without recursion."""
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(node.children)


def translate(root: Node) -> ast.Module:
    return ast.Module(_block(root), [])


def _text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def _children(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def _at(node: Node, *trees: Any) -> list[Any]:
    for tree in trees:
        tree.lineno = node.start_point.row + 1
    return list(trees)


def _block(node: Node | None) -> list[ast.stmt]:
    if node is None:
        return []
    if node.type in ("program", "statement_block", "else_clause", "class_body"):
        return [tree for child in _children(node) for tree in _block(child)]
    return _at(node, *_statements(node))


def _statements(node: Node) -> list[ast.stmt]:
    part, inner = node.child_by_field_name, _children(node)
    match node.type:
        case "expression_statement" if inner[0].type.endswith("assignment_expression"):
            return [_assignment(inner[0])]
        case "expression_statement":
            return [ast.Expr(_expression(inner[0]))]
        case "lexical_declaration" | "variable_declaration":
            pairs = [(d.child_by_field_name("name"), d.child_by_field_name("value")) for d in inner]
            return [tree for name, value in pairs for tree in _declare(name, _expression(value))]
        case "function_declaration" | "method_definition":
            return [_function(node)]
        case "class_declaration":
            return [ast.ClassDef(_text(part("name")), [], [], _block(part("body")), [])]
        case "if_statement":
            ways = _block(part("consequence")), _block(part("alternative"))
            return [ast.If(_expression(part("condition")), *ways)]
        case "switch_statement":
            return _switch(_expression(part("value")), _children(part("body")))
        case "for_in_statement":
            target = ast.Name(_text(part("left")), ast.Store())
            return [ast.For(target, _expression(part("right")), _block(part("body")), [])]
        case "for_statement" | "while_statement" | "do_statement":
            return [ast.While(_expression(part("condition")), _block(part("body")), [])]
        case "try_statement":
            return [_try(node)]
        case "return_statement":
            return [ast.Return(_expression(inner[0]) if inner else None)]
        case "throw_statement":
            return [ast.Raise(_expression(inner[0]))]
        case "break_statement" | "continue_statement":
            return [ast.Break()]
        case "import_statement":
            return _import(node)
        case "export_statement":
            return _block(part("declaration"))
    return []


def _assignment(node: Node) -> ast.stmt:
    # The target stays in `Load` context: in JavaScript, assigning reaches into outer scopes.
    target: Any = _expression(node.child_by_field_name("left"))
    value = _expression(node.child_by_field_name("right"))
    if node.type == "assignment_expression":
        return ast.Assign([target], value)
    return ast.AugAssign(target, ast.Add(), value)


def _declare(pattern: Node | None, value: ast.expr) -> list[ast.stmt]:
    if pattern is None:
        return []
    part = pattern.child_by_field_name
    if pattern.type.endswith("assignment_pattern"):
        return _declare(part("left"), value)
    name = _text(pattern) if pattern.type != "object_pattern" else f"<{pattern.start_byte}>"
    trees: list[ast.stmt] = _at(pattern, ast.Assign([ast.Name(name, ast.Store())], value))
    for entry in _children(pattern) if pattern.type == "object_pattern" else ():
        key = entry.child_by_field_name("key") or entry.child_by_field_name("left") or entry
        if entry.type != "rest_pattern":
            (member,) = _at(entry, ast.Attribute(ast.Name(name), _text(key).strip("'\"")))
            trees += _declare(entry.child_by_field_name("value") or entry, member)
    return trees


def _function(node: Node) -> ast.FunctionDef:
    part = node.child_by_field_name
    single = part("parameter")
    patterns = [single] if single else _children(part("parameters"))
    names = [f"<{index}>" for index in range(len(patterns))]
    body = [t for p, name in zip(patterns, names, strict=True) for t in _declare(p, ast.Name(name))]
    code = part("body")
    is_block = code is not None and code.type == "statement_block"
    if code is not None and code.type.endswith("assignment_expression"):
        body += _at(code, _assignment(code))
    else:
        body += _block(code) if is_block else _at(node, ast.Return(_expression(code)))
    names = ["this", *names] if node.type == "method_definition" else names
    spec = ast.arguments([], [ast.arg(name) for name in names], None, [], [], None, [])
    return ast.FunctionDef(_text(part("name")).replace("constructor", "__init__"), spec, body, [])


def _switch(subject: ast.expr, cases: list[Node]) -> list[ast.stmt]:
    chain: list[ast.stmt] = []
    body: list[ast.stmt] = []
    for case in reversed(cases):
        own = [tree for child in case.children_by_field_name("body") for tree in _block(child)]
        body = [tree for tree in own if not isinstance(tree, ast.Break)] if own else body
        if value := case.child_by_field_name("value"):
            (test,) = _at(case, ast.Compare(subject, [ast.Eq()], [_expression(value)]))
            chain = _at(case, ast.If(test, body, chain))
        else:
            chain = body
    return chain


def _try(node: Node) -> ast.Try:
    handler, finalizer = (node.child_by_field_name(name) for name in ("handler", "finalizer"))
    rescue = _block(handler.child_by_field_name("body")) if handler else []
    return ast.Try(
        _block(node.child_by_field_name("body")),
        [ast.ExceptHandler(None, None, rescue or [ast.Pass()])] if handler else [],
        [],
        _block(finalizer.child_by_field_name("body")) if finalizer else [],
    )


def _import(node: Node) -> list[ast.stmt]:
    module = _text(node.child_by_field_name("source")).strip("'\"")
    trees: list[ast.stmt] = []
    for clause in _children(_children(node)[0]):
        if clause.type == "named_imports":
            pairs = [[_text(word) for word in _children(each)] for each in _children(clause)]
            trees.append(ast.ImportFrom(module, [ast.alias(*pair) for pair in pairs], 0))
        elif clause.type in ("identifier", "namespace_import"):
            trees.append(ast.Import([ast.alias(module, _text(clause).split()[-1])]))
    return trees


def _expression(node: Node | None) -> ast.expr:
    tree: ast.expr = _at(node, _bare_expression(node))[0] if node else ast.Constant(None)
    return tree


def _bare_expression(node: Node) -> Any:
    part, inner = node.child_by_field_name, _children(node)
    match node.type:
        case "identifier" | "shorthand_property_identifier" | "this":
            return ast.Name(_text(node), ast.Load())
        case "true" | "false" | "null" | "undefined":
            return ast.Constant(_CONSTANTS[node.type])
        case "number":
            return ast.Constant(int(_text(node)) if _text(node).isdigit() else HOLE)
        case "string" | "template_string":
            return ast.JoinedStr([_expression(child) for child in inner])
        case "string_fragment" | "property_identifier":
            return ast.Constant(_text(node))
        case "escape_sequence":
            return ast.Constant(_ESCAPES.get(_text(node)[1:], _text(node)[1:]))
        case "parenthesized_expression" | "await_expression" | "template_substitution" if inner:
            return _expression(inner[-1])
        case "member_expression":
            return ast.Attribute(_expression(part("object")), _text(part("property")))
        case "subscript_expression":
            return ast.Subscript(_expression(part("object")), _expression(part("index")))
        case "call_expression" | "new_expression":
            callee = _expression(part("function") or part("constructor"))
            return ast.Call(callee, [_expression(a) for a in _children(part("arguments"))], [])
        case "object":
            keys, values = zip(*map(_entry, inner), strict=True) if inner else ((), ())
            return ast.Dict(list(keys), list(values))
        case "array":
            return ast.List([_expression(child) for child in inner])
        case "ternary_expression":
            names = "condition", "consequence", "alternative"
            return ast.IfExp(*(_expression(part(name)) for name in names))
        case "unary_expression" if _text(part("operator")) == "!":
            return ast.UnaryOp(ast.Not(), _expression(part("argument")))
        case "binary_expression":
            return _binary(node)
        case kind if kind in _FUNCTIONS:
            return _function(node)
    return ast.Starred(ast.List([_expression(child) for child in inner]))  # read, but unknown


def _entry(node: Node) -> tuple[ast.expr | None, ast.expr]:
    if node.type == "pair":
        key, value = (node.child_by_field_name(name) for name in ("key", "value"))
        return _expression(key), _expression(value)
    is_shorthand = node.type == "shorthand_property_identifier"
    return ast.Constant(_text(node)) if is_shorthand else None, _expression(node)


def _binary(node: Node) -> ast.expr:
    operator = _text(node.child_by_field_name("operator"))
    left, right = (_expression(node.child_by_field_name(name)) for name in ("left", "right"))
    if operator in _COMPARISONS:
        return ast.Compare(left, [_COMPARISONS[operator]()], [right])
    if operator in _LOGIC:
        return ast.BoolOp(_LOGIC[operator](), [left, right])
    return ast.BinOp(left, ast.Add() if operator == "+" else ast.Sub(), right)
