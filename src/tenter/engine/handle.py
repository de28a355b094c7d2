"""Answer one event. Folder and environment are parameters, never read from the process."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct, structs

from tenter.engine.failures import describe_failure, failure_reply
from tenter.hooks.interface import Happening, HookContext
from tenter.hooks.registry import DECIDERS, OBSERVERS, TRACKERS, Builtin
from tenter.project.folders import Env
from tenter.project.project import open_project
from tenter.protocol.events import PreToolUse
from tenter.protocol.payloads import PayloadError, decode_event
from tenter.protocol.replies import Reply, Response, check_reply, encode_reply, merge
from tenter.protocol.specs import SPECS


class Request(Struct, frozen=True):
    payload: bytes
    cwd: Path
    env: Env
    scope: str = ""  # the settings file whose entry made this call: local, shared or user


def handle(request: Request) -> Response:
    """Never raises: a guard that cannot decide stops the call, and any other failure is told."""
    # Input that doesn't name its event may be a tool call.
    name = "PreToolUse"
    try:
        event = decode_event(request.payload)
        name = event.hook_event_name
        if name not in SPECS:
            return Response()
        cwd = request.cwd / event.cwd
        project = open_project(cwd, request.env, vouched=request.scope == "shared")
        return encode_reply(name, answer(HookContext(event, request.payload, cwd, project)))
    except Exception as error:
        if isinstance(error, PayloadError) and error.event_name:
            name = error.event_name
        cause = describe_failure(error, request.env)
        return encode_reply(name, failure_reply("hook", cause, stop=name == "PreToolUse"))


def answer(context: HookContext) -> Reply:
    from tenter.hooks.overrides import is_paused, reconsider

    replies = list(_replies(TRACKERS, context))
    if not is_paused(context):
        replies += _replies(DECIDERS, context)
    context.reply = reconsider(context, merge(replies))
    notices = [Reply(notice=reply.notice) for reply in _replies(OBSERVERS, context)]
    return merge([context.reply, *notices])


def _replies(hooks: tuple[Builtin, ...], context: HookContext) -> Iterator[Reply]:
    for hook in hooks:
        applies = context.event.hook_event_name in hook.events and hook.is_configured(
            context.config
        )
        if applies and (reply := _reply_of(hook, context)):
            yield reply
            if reply.decision == "deny" and isinstance(context.event, PreToolUse):
                return


def _reply_of(hook: Builtin, context: HookContext) -> Reply | None:
    try:
        if reply := hook.load()(context.event, context):
            check_reply(context.event.hook_event_name, reply)
        return reply
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and str(error.name).startswith("tenter.hooks"):
            return None  # UNBUILT
        cause = describe_failure(error, context.env)
        failure = Happening(kind="hook", name=hook.name, outcome="error", detail=cause)
        context.happenings.append(failure)
        reply = failure_reply(hook.name, cause, stop=hook.guards)
        is_news = context.session.first_time(reply.notice)
        return reply if is_news else structs.replace(reply, notice="")
