"""A turn runs from one prompt of the user's to the next."""

import os

from msgspec import Struct

from tenter.hooks.interface import HookContext
from tenter.project.journal import START, Position
from tenter.project.snapshots import Snapshots
from tenter.project.snapshots.model import Step


class Turn(Struct):
    id: str = ""
    project: str = ""  # a session that starts outside any repository can move into one
    position: Position = START  # the end of that project's journal when the turn began


def begin_turn(context: HookContext) -> Turn:
    end = context.project.cached(Snapshots).journal.end()
    turn = Turn(os.urandom(4).hex(), context.project.state.name, end)
    context.session.save(turn)
    return turn


def current_turn(context: HookContext) -> Turn:
    if (turn := context.session.load(Turn)).id:
        return turn
    with context.session.edit(Turn) as turn:  # parallel calls must agree on one
        if not turn.id:
            turn.id, turn.project = os.urandom(4).hex(), context.project.state.name
            turn.position = context.project.cached(Snapshots).journal.end()
    return turn


def turn_steps(context: HookContext) -> list[Step]:
    turn = context.session.load(Turn)
    if not turn.id:
        return []
    day, offset = turn.position
    since = day, offset if turn.project == context.project.state.name else 0
    return [step for step in context.project.cached(Snapshots).steps(since) if step.turn == turn.id]
