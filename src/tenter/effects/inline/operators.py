"""Operators on values that may be only partly known."""

import ast
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tenter.effects.inline.values import Value, boolean, joined, piece, sequence, string
from tenter.effects.model import UNKNOWN
from tenter.effects.streams import derive, origins_of

if TYPE_CHECKING:
    from tenter.effects.inline.walk import Walk

_SHORT_PIECE = 8  # characters of a credential, as people print to check which one is set


def constant(value: object) -> Value:
    if isinstance(value, str | bytes):
        return string(value if isinstance(value, str) else value.decode(errors="replace"))
    if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 2**63:
        return Value(text=str(value), number=value, truth=bool(value))
    return boolean(None if value is ... else bool(value))


def mapping(pairs: Sequence[tuple[Value, Value]]) -> Value:
    text = derive(UNKNOWN, *(value.shown() for _, value in pairs))
    return Value("dict", text, fields={str(key.text): value for key, value in pairs})


def path_of(*texts: str) -> Value:
    return string(derive(os.path.join(*texts or ["."]), *texts), "Path")


def binary(sign: ast.operator, left: Value, right: Value) -> Value:
    if left.number is not None or right.number is not None:
        return Value(text=derive(UNKNOWN, left.text))
    match sign:
        case ast.Div() if "Path" in (left.kind, right.kind) or right.kind == "str":
            return path_of(left.text, right.text)
        case ast.Add() if "list" in (left.kind, right.kind):
            return sequence([*left.items, *right.items])
        case ast.Add():
            return joined([left.shown(), right.shown()])
        case ast.Mod() if left.kind == "str":
            return filled(left.text, r"%[sdr]", right.items if right.kind == "list" else [right])
    return Value()


def filled(template: str, hole: str, values: Sequence[Value]) -> Value:
    first, *rest = re.split(hole, template)
    texts = [value.shown() for value in values] + [UNKNOWN] * len(rest)
    return joined([first, *(part for pair in zip(texts, rest, strict=False) for part in pair)])


def unary(sign: ast.unaryop, operand: Value) -> Value:
    if isinstance(sign, ast.Not):
        return boolean(None if operand.truth is None else not operand.truth)
    return constant(-operand.number) if operand.number is not None else Value()


def logical(is_or: bool, parts: Iterable[Value]) -> Value:
    """`parts` is lazy, so what comes after the deciding one does not run."""
    unsure: list[Value] = []
    last = Value()
    for last in parts:
        if last.truth is is_or:
            break
        if last.truth is None:
            unsure.append(last)
    if not unsure:
        return last
    chosen = unsure[0] if is_or else last
    return replace(chosen, truth=is_or if last.truth is is_or else None)


def either(first: Value, second: Value) -> Value:
    if first.text == second.text:
        return replace(first, text=derive(first.text, first.shown(), second.shown()), truth=None)
    return Value(text=derive(UNKNOWN, first.shown(), second.shown()))


def compare(walk: "Walk", signs: Sequence[ast.cmpop], sides: Sequence[Value]) -> bool | None:
    if len(signs) != 1 or len(sides) != 2:
        return None
    left, right = sides
    holds = None
    if isinstance(signs[0], ast.Eq | ast.NotEq):
        if left.kind == "option":  # a subcommand, or a positional argument
            holds = right.text in walk.argv
        elif left.known and right.known:
            holds = left.text == right.text
    elif isinstance(signs[0], ast.In | ast.NotIn):
        holds = contains(right, left)
    return None if holds is None else holds == isinstance(signs[0], ast.Eq | ast.In)


def contains(whole: Value, part: Value) -> bool | None:
    if whole.kind == "list" and part.known and all(item.known for item in whole.items):
        return any(item.text == part.text for item in whole.items)
    return part.text in whole.text if whole.known and part.known else None


def variable(walk: "Walk", name: str) -> Value:
    """An environment variable. One that is not here may yet be set when the program runs."""
    env = walk.call.env
    return string(env[name] if name in env else derive(UNKNOWN, env.missing(name)))


def index(walk: "Walk", owner: Value, key: Value) -> Value:
    if owner.kind == "env":
        return variable(walk, key.text)
    if owner.fields and key.text in owner.fields:
        return owner.fields[key.text]
    if owner.find and key.number is not None:
        is_there = -len(owner.items) <= key.number < len(owner.items)
        return owner.items[key.number] if is_there else Value("option")
    return Value(text=derive(UNKNOWN, owner.text), name=owner.name and f"{owner.name}[]")


def cut(owner: Value, lower: Value | None, upper: Value | None) -> Value:
    if any(end and end.number is None for end in (lower, upper)):
        return Value(text=derive(UNKNOWN, owner.shown()))
    start, stop = (end.number if end else None for end in (lower, upper))
    if owner.find:
        return sequence(owner.items[start:stop])
    if owner.known:
        return piece(owner.text[start:stop], owner.text)
    is_short = len(range(1000)[start:stop]) <= _SHORT_PIECE and origins_of(owner.text)
    return Value() if is_short else owner


def store(walk: "Walk", owner: Value, key: str, value: Value) -> None:
    if owner.kind == "env":
        walk.call = walk.call.child(env={key: value.text})
    elif owner.fields is not None:
        owner.fields[key] = value
    elif owner.name:  # a library's function is replaced
        walk.mocked.add(f"{owner.name}.{key}")
