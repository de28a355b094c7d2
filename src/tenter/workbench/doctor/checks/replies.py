"""What a hook prints: JSON that the client rejects or ignores, and text that nobody sees."""

import re
from collections.abc import Iterator
from typing import Any

from tenter.errors import did_you_mean
from tenter.protocol.outputs import PLAIN_TEXT_EVENTS, TOP_LEVEL_KEYS, Reading, read_json
from tenter.protocol.shapes import ShapeError
from tenter.protocol.specs import CONTEXT, CONTEXT_LIMIT, SPECS
from tenter.workbench.doctor.findings import Finding, quote
from tenter.workbench.doctor.reading.text import HOLE, fill, is_known
from tenter.workbench.doctor.reading.trace import Exit, Output
from tenter.workbench.doctor.subject import Subject, decision_of
from tenter.workbench.plugins import dig

_SPECIFIC = "hookSpecificOutput"
_REAL_KEYS = {*TOP_LEVEL_KEYS, *(key for spec in SPECS.values() for key in spec.outputs)}
_MEANS_SOMETHING = re.compile(
    r"(should|is)?_?(block|deny|denied|allow|approve|permit|abort|cancel|proceed|stop|reject)e?d?"
    r"|ok|action|verdict|behavior|permission\w*|\w*decision|\w*context|feedback|\w*message"
    r"|\w*prompt|(modified|updated|tool|new)_?\w*(input|output|args)|output|warning|error|hook\w*put",
    re.IGNORECASE,
)
_IDLE = (("ok", True), ("continue", True), ("suppressOutput", True), ("block", False))
_ADVICE = re.compile(
    r"\b(remember|reminder|don't forget|do not forget|make sure|be sure|please|you (must|should)"
    r"|before you|always|never|claude[,:]|(house|project) rules?|conventions?)",
    re.IGNORECASE,
)
_REFUSAL_SHAPES = {
    "permission": '{"hookSpecificOutput": {"hookEventName": "%s", "permissionDecision": "deny", '
    '"permissionDecisionReason": "..."}}',
    "behavior": '{"hookSpecificOutput": {"hookEventName": "%s", "decision": {"behavior": "deny"}}}',
    "block": '{"decision": "block", "reason": "..."} at the top level on %s',
}
_UNSEEN_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch")
_UNSEEN_EVENTS += ("Stop", "SubagentStart", "SubagentStop")


def check_output(subject: Subject) -> Iterator[Finding]:
    for step in subject.steps(Output):
        if step.reply is None:
            yield from _check_text(subject, step)
        elif step.stream == "stdout":
            yield from _check_reply(subject, step)
            yield from _check_company(subject, step)
        elif step.stream == "stderr" and decision_of(step) and not _refuses_after(subject, step):
            yield Finding(
                "ignored-reply",
                step.place,
                f"{step.place.quoted} prints its JSON on stderr, but the client reads a "
                "decision only from stdout, so it is ignored.",
                "Print the JSON on stdout.",
            )
    yield from _check_worktree(subject)


def _right_shape(event: str) -> str:
    shape = _REFUSAL_SHAPES.get(SPECS[event].blocking)
    parts = [f"To refuse, print {shape % event}."] if shape else []
    if CONTEXT in SPECS[event].outputs:
        inner = f'{{"hookEventName": "{event}", "{CONTEXT}": "..."}}'
        parts.append(f'To tell the model something, nest it: {{"{_SPECIFIC}": {inner}}}.')
    return " ".join(parts) or f"{event} takes no such output. Use `systemMessage` for the user."


def _known_parts(reply: dict[str, Any], event: str) -> dict[str, Any]:
    """Without the values that reading cannot tell, which might be right."""
    known: dict[str, Any] = {"hookEventName": event} if HOLE in reply else {}
    for key, value in reply.items():
        if isinstance(value, dict):
            inner = _known_parts(value, event)
            if key != "decision" or inner.keys() >= value.keys() - {"message"}:
                known[key] = inner
        elif not isinstance(value, str) or is_known(value) or " " in value:
            known[key] = value
        elif key == "hookEventName":
            known[key] = event
        elif key not in _REAL_KEYS or key in (CONTEXT, "reason", "systemMessage"):
            known[key] = value
    return known


def _check_reply(subject: Subject, step: Output) -> Iterator[Finding]:
    event, reply = subject.event, step.reply or {}
    known = _known_parts(reply, event)
    try:
        reading = read_json(event, known)
    except ShapeError as error:
        given = known.get(_SPECIFIC)
        name = given.get("hookEventName") if isinstance(given, dict) else None
        wrong = f", not {name}" if name and error.keys[-1:] == ("hookEventName",) else ""
        yield Finding(
            "invalid-reply",
            step.place,
            f"{step.place.quoted} prints JSON that fails validation: {error}{wrong}. The client "
            "drops the whole output, any decision included.",
            _right_shape(event),
        )
        return
    if _refuses_after(subject, step):
        return
    if keys := _lost_keys(reading, reply):
        names = ", ".join(f"`{key}`" for key in keys)
        yield Finding(
            "ignored-reply",
            step.place,
            f"{step.place.quoted} prints {names}, which {event} does not take at that level "
            f"(top-level, or nested inside `{_SPECIFIC}`), so it is ignored and has no effect.",
            _right_shape(event) + did_you_mean(keys[0], _REAL_KEYS - {keys[0]}),
        )
    elif fault := _misused_key(subject, reading, reply):
        yield Finding("ignored-reply", step.place, f"{step.place.quoted} {fault[0]}.", fault[1])
    if len(fill(reading.context)) > CONTEXT_LIMIT:
        yield _too_long(step)


def _lost_keys(reading: Reading, reply: dict[str, Any]) -> list[str]:
    """An extra key beside a reply that works is only decoration, and so is an empty one."""
    works = reading.decision or reading.context or reading.notice or reading.outputs
    lost = []
    for key in reading.ignored:
        name = key.rpartition(".")[2]
        # A refusal on an event that takes none has its own rule.
        if (
            key == "decision"
            or (name, dig(reply, *key.split("."))) in _IDLE
            or reply.get(key) == ""
        ):
            continue
        if name == CONTEXT or name.startswith("updated"):
            lost += [key] * (not reading.context and name not in reading.outputs)
        elif name in _REAL_KEYS:
            lost += [key] * (not reading.decision)
        elif not works and _MEANS_SOMETHING.fullmatch(name):
            lost.append(key)
    return lost


def _misused_key(
    subject: Subject, reading: Reading, reply: dict[str, Any]
) -> tuple[str, str] | None:
    event = subject.event
    if (
        event == "PreToolUse"
        and reading.ends_turn
        and _SPECIFIC not in reply
        and "decision" not in reply
    ):
        cause = 'prints `"continue": false`, which ends the turn only after the call has run'
        return cause, _right_shape(event)
    if event in ("Stop", "SubagentStop") and reply.get("reason") and "decision" not in reply:
        cause = 'gives a `reason` with no "block"; `continue` does not keep the agent working'
        return cause, _right_shape(event)
    if isinstance(output := reading.outputs.get("updatedToolOutput"), str) and subject.tools:
        cause = (
            f"gives `updatedToolOutput` the plain string {quote(fill(output))}, which is ignored"
        )
        return cause, "Give an object in the shape of the tool's own `tool_response`."
    return None


def _refuses_after(subject: Subject, step: Output) -> bool:
    exits = (each for each in subject.trace.all(Exit) if each.code in (2, None))
    return any(step in subject.said_with(each) or step.branch == each.branch for each in exits)


def _check_company(subject: Subject, step: Output) -> Iterator[Finding]:
    matters = decision_of(step) in ("deny", "block", "ask") or _SPECIFIC in (step.reply or {})
    if not matters or _refuses_after(subject, step):
        return
    position = subject.trace.steps.index(step)
    for index, other in enumerate(subject.trace.steps):
        if not isinstance(other, Output) or other.stream != "stdout":
            continue
        if other.place == step.place and other.reply is not None:
            continue  # itself, or another value of the same statement
        is_before = index < position
        together = other.goes_with(step) if is_before else step.goes_with(other)
        if together and fill(other.text, "").strip():
            order = "before" if is_before else "after"
            what = "a second JSON object" if other.reply is not None else "plain text"
            yield Finding(
                "mixed-output",
                other.place,
                f"{other.place.quoted} prints {what} on stdout {order} "
                "the JSON. The output is then not valid JSON, and its decision is ignored.",
                "Print one JSON object and nothing else on stdout; send the rest to stderr.",
            )
            return


def _check_text(subject: Subject, step: Output) -> Iterator[Finding]:
    event, said = subject.event, fill(step.text, " ")
    if event in PLAIN_TEXT_EVENTS and step.stream == "stdout":
        if len(said) > CONTEXT_LIMIT:
            yield _too_long(step)
        elif subject.in_background and _ADVICE.search(said):
            yield Finding(
                "async-verdict",
                subject.place("async"),
                f"{step.place.quoted} gives context, but an `async` hook's plain output is lost.",
                'Remove `"async": true`.',
            )
        return
    if step.stream == "elsewhere" or step.depends_on("error") or not _ADVICE.search(said):
        return
    exits = [s for s in subject.trace.all(Exit) if s.code != 0 and step.may_precede(s)]
    if exits or subject.replies or event not in (*_UNSEEN_EVENTS, *PLAIN_TEXT_EVENTS):
        return
    fix = "Print it on stdout." if event in PLAIN_TEXT_EVENTS else _right_shape(event)
    yield Finding(
        "unseen-output",
        step.place,
        f"{step.place.quoted} prints advice as plain text on {step.stream} and exits 0. On {event} "
        "that is not shown to the model: Claude never sees it.",
        fix,
    )


def _too_long(step: Output) -> Finding:
    return Finding(
        "long-context",
        step.place,
        f"{step.place.quoted} gives more context than the limit of {CONTEXT_LIMIT:,} characters, "
        "so it is truncated to a short preview.",
        "Shorten it, or tell the model which file to read.",
    )


def _check_worktree(subject: Subject) -> Iterator[Finding]:
    if subject.event != "WorktreeCreate":
        return
    trace = subject.trace
    printed = [step for step in trace.all(Output) if step.stream == "stdout"]
    last = fill(printed[-1].text, "x").strip() if printed else ""
    prints_path = last and (last.startswith(("/", "{")) or " " not in last)
    if trace.sources and not prints_path and not (trace.opaque and printed):
        yield Finding(
            "worktree-observer",
            subject.place(),
            "A WorktreeCreate hook replaces the client's own worktree creation, but this one "
            "prints no path on stdout, so creating a worktree fails.",
            "Create the worktree and print only its absolute path, or remove the hook.",
        )
