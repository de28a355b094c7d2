"""JavaScript recast as a Python syntax tree, so that one walk serves both languages.

Only what decides which calls happen, and with which arguments, is kept.
"""

import ast
import re
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_javascript.language())
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\r": "\r", "\\\n": ""}
_NAMES = ("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
_FUNCTIONS = ("arrow_function", "function_expression", "method_definition")
_COMPARISONS = {"==": ast.Eq, "===": ast.Eq, "!=": ast.NotEq, "!==": ast.NotEq}
_SEQUENCES = ("program", "statement_block", "else_clause", "finally_clause", "export_statement")


def parse(source: str) -> list[ast.stmt]:
    """Whatever can be read of it: TypeScript's annotations are errors that the parser skips."""
    return _statements(Parser(_LANGUAGE).parse(source.encode(errors="replace")).root_node)


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _children(node: Node | None) -> list[Node]:
    return [c for c in node.named_children if c.type != "comment"] if node else []


def _statements(node: Node | None) -> list[ast.stmt]:
    if node is None:
        return []
    part = node.child_by_field_name
    match node.type:
        case "variable_declarator":
            return [ast.Assign([_expression(part("name"))], _expression(part("value")))]
        case "function_declaration":
            return [ast.Assign([_expression(part("name"))], _function(node))]
        case "import_statement":
            return _import(node)
        case "if_statement":
            body, other = _statements(part("consequence")), _statements(part("alternative"))
            return [ast.If(_expression(part("condition")), body, other)]
        case "for_in_statement":
            target, items = _expression(part("left")), _expression(part("right"))
            return [ast.For(target, items, _statements(part("body")), [])]
        case "return_statement":
            return [ast.Return(_expression(next(iter(_children(node)), None)))]
        case "class_declaration":
            return []
        case "catch_clause":
            return [ast.If(_expression(None), _statements(part("body")), [])]
    if node.type in _SEQUENCES or node.type.endswith(("_statement", "_declaration")):
        # A function may be called above its declaration.
        hoisted = sorted(_children(node), key=lambda child: child.type != "function_declaration")
        return [statement for child in hoisted for statement in _statements(child)]
    if node.type in ("ERROR", "switch_body", "switch_case", "switch_default"):
        return [statement for child in _children(node) for statement in _statements(child)]
    return [ast.Expr(_expression(node))]


def _import(node: Node) -> list[ast.stmt]:
    module = ast.Call(ast.Name("require"), [_expression(node.child_by_field_name("source"))], [])
    bound: list[ast.stmt] = []
    for clause in _children(_children(node)[0]) if len(_children(node)) > 1 else ():
        if clause.type != "named_imports":
            bound.append(ast.Assign([ast.Name(_text(clause).split()[-1])], module))
            continue
        for specifier in _children(clause):
            words = _text(specifier).split() or [""]
            bound.append(ast.Assign([ast.Name(words[-1])], ast.Attribute(module, words[0])))
    return bound


def _expression(node: Node | None) -> ast.expr:
    if node is None:
        return ast.Constant(...)
    part, children = node.child_by_field_name, _children(node)
    match node.type:
        case kind if kind in _NAMES:
            return ast.Name(_text(node))
        case kind if kind in _CONSTANTS:
            return ast.Constant(_CONSTANTS[kind])
        case kind if kind in _FUNCTIONS:
            return _function(node)
        case "number" if re.fullmatch(r"\d{1,9}", _text(node)):
            return ast.Constant(int(_text(node)))
        case "string_fragment" | "property_identifier":
            return ast.Constant(_text(node))
        case "escape_sequence":
            return ast.Constant(_ESCAPES.get(_text(node), _text(node)[1:]))
        case "string" | "template_string":
            return ast.JoinedStr([_expression(child) for child in children])
        case "array" | "array_pattern":
            return ast.List([_expression(child) for child in children])
        case "object" | "object_pattern":
            pairs = [_pair(child) for child in children]
            return ast.Dict([key for key, _ in pairs], [value for _, value in pairs])
        case "spread_element":
            return ast.Starred(_expression(children[0]))
        case "member_expression" if _text(node) != "import.meta":
            return ast.Attribute(_expression(part("object")), _text(part("property")))
        case "regex":
            return ast.Call(ast.Name("RegExp"), [ast.Constant(_text(part("pattern")))], [])
        case "meta_property" | "member_expression":
            return ast.Name("import.meta")
        case "import":
            return ast.Name("require")
        case "subscript_expression":
            return ast.Subscript(_expression(part("object")), _expression(part("index")))
        case "call_expression" | "new_expression":
            given = part("arguments")
            listed = [given] if given and given.type == "template_string" else _children(given)
            called = _expression(part("function") or part("constructor"))
            return ast.Call(called, [_expression(argument) for argument in listed], [])
        case "assignment_expression":
            target: Any = _expression(part("left"))
            return ast.NamedExpr(target, _expression(part("right")))
        case "ternary_expression":
            chosen = (_expression(part(name)) for name in ("condition", "consequence"))
            return ast.IfExp(next(chosen), next(chosen), _expression(part("alternative")))
        case "binary_expression":
            return _binary(node)
        case "unary_expression":
            sign = ast.Not() if _text(part("operator")) == "!" else ast.USub()
            return ast.UnaryOp(sign, _expression(part("argument")))
    if len(children) == 1:  # parentheses, await, ${ }
        return _expression(children[0])
    return ast.Compare(ast.Constant(...), [], [_expression(child) for child in children])


def _pair(node: Node) -> tuple[ast.expr | None, ast.expr]:
    if node.type in _NAMES:
        return ast.Constant(_text(node)), _expression(node)
    key = node.child_by_field_name("key")
    if key is None:
        return None, _expression(node)
    return _expression(key), _expression(node.child_by_field_name("value"))


def _binary(node: Node) -> ast.expr:
    left, right = (_expression(node.child_by_field_name(side)) for side in ("left", "right"))
    sign = _text(node.child_by_field_name("operator"))
    if sign in ("||", "??", "&&"):
        return ast.BoolOp(ast.And() if sign == "&&" else ast.Or(), [left, right])
    if sign == "+":
        return ast.BinOp(left, ast.Add(), right)
    return ast.Compare(left, [_COMPARISONS.get(sign, ast.Lt)()], [right])


def _function(node: Node) -> ast.expr:
    """A lambda whose body, unlike Python's, is a list of statements."""
    single, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
    listed = [single] if single else _children(node.child_by_field_name("parameters"))
    names = [ast.arg(re.split(r"[\s=]", _text(parameter))[0]) for parameter in listed]
    is_block = body is not None and body.type == "statement_block"
    steps: Any = _statements(body) if is_block else [ast.Return(_expression(body))]
    for at, parameter in enumerate(listed):
        if parameter.type in ("object_pattern", "array_pattern"):
            names[at] = ast.arg(f"#{at}")
            steps.insert(0, ast.Assign([_expression(parameter)], ast.Name(f"#{at}")))
    return ast.Lambda(ast.arguments([], names, None, [], [], None, []), steps)
