"""Loops. A long one is followed turn by turn only if its turns reach files."""

from typing import TYPE_CHECKING

from tenter.effects.call import Call
from tenter.effects.model import UNKNOWN, Opaque, Run
from tenter.effects.shell.state import State, merge
from tenter.effects.shell.syntax import For, Node, While
from tenter.effects.streams import Stream, concatenate, mark

if TYPE_CHECKING:
    from tenter.effects.shell.interpreter import Shell

SKIMMING = "skimming"  # an option of ours: `read` gives an unknown line
_PLAIN_TURNS = 64  # before one turn with unknown values is tried in place of the rest
_UNSURE_TURNS = 2


def run_for(shell: "Shell", loop: For, state: State, call: Call) -> list[State]:
    items = shell.expander(state, call).arguments(loop.words)
    state.status = True
    going, done = [state], list[State]()
    for turn, item in enumerate(items):
        if going and _is_time_to_try(turn, call):
            counting = all(rest.isdigit() for rest in items[turn:])
            probe = going[0].fork(None)
            probe.assign(loop.name, "1" + UNKNOWN if counting else mark(UNKNOWN, bulk=True))
            if _stands_for_the_rest(shell, loop.body, probe, call, regardless=counting):
                going[0].forget_differences(probe)
                break
        for each in going:
            each.assign(loop.name, item)
        going = _carry_on(shell.run_all(loop.body, going, call), done)
    return merge(done + going)


def run_while(shell: "Shell", loop: While, state: State, call: Call) -> list[State]:
    going, done = [state], list[State]()
    turn = unsure_turns = 0
    while going and unsure_turns < _UNSURE_TURNS:
        before = going[0].fork(True)
        passed: list[State] = []
        for each in going:
            holds, fails = shell.branch(loop.condition, each, call)
            unsure_turns += bool(holds and fails) and each is going[0]
            passed += holds
            done = merge(done + [end.fork(True) for end in fails])
        going = _carry_on(shell.run_all(loop.body, passed, call), done)
        if loop.step:
            going = shell.run_all(loop.step, going, call)
        turn += 1
        if going and going[0].fork(True) == before:
            break
        if going and _is_time_to_try(turn, call):
            reading = going[0].consumed != before.consumed
            probe = going[0].fork(None)
            probe.forget_differences(before)
            probe.options |= {SKIMMING}
            shell.run(loop.condition, probe, call)
            if _stands_for_the_rest(shell, loop.body, probe, call, regardless=not reading):
                going[0].forget_differences(before)
                break
    return merge(done + going)


def _is_time_to_try(turn: int, call: Call) -> bool:
    return turn == _PLAIN_TURNS or (turn == 1 and call.trace.is_busy)


def _stands_for_the_rest(
    shell: "Shell", body: Node, probe: State, call: Call, *, regardless: bool
) -> bool:
    """Try a turn with unknown values. Its effects are dropped if the real values matter."""
    effects = call.trace.effects
    start = len(effects)
    printed: list[Stream] = []
    shell.run(body, probe, call.child(stdout=printed.append))
    output = concatenate(printed)
    reaches_files = any(not isinstance(effect, Run | Opaque) for effect in effects[start:])
    if regardless or not (reaches_files or output.origins):
        call.print(output)
        return True
    del effects[start:]
    return False


def _carry_on(states: list[State], done: list[State]) -> list[State]:
    """Those that take another turn. The others are added to `done`."""
    going: list[State] = []
    for state in states:
        leaves = bool(state.jump)
        if state.jump in ("break", "continue"):
            state.levels -= 1
            if state.levels <= 0:
                leaves, state.jump = state.jump == "break", ""
        (done if leaves else going).append(state)
    done[:] = merge(done)
    return merge(going)
