"""The person's two ways past a refusal: `tenter allow` and `tenter pause`."""

from tenter.hooks.interface import HookContext
from tenter.protocol.replies import Reply


def is_paused(context: HookContext) -> bool:
    return False


def reconsider(context: HookContext, reply: Reply) -> Reply:
    return reply
