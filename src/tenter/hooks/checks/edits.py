"""After edits: format each call's changes, then lint and test once for the batch.

Most calls change nothing, so here and at the gates the machinery is imported only for one that did.
"""

from tenter.hooks.changes import Changes
from tenter.hooks.checks import background
from tenter.hooks.interface import HookContext
from tenter.protocol.events import PostToolBatch, ToolEvent
from tenter.protocol.replies import Reply

_MAX_FORMATTED_FILES = 200  # more in one call is a generator's output


def after_call(event: ToolEvent, context: HookContext) -> Reply | None:
    """Here, unlike after the batch, the client takes note of a rewritten file of any size."""
    changes = context.cached(Changes).in_call()
    if not changes:
        return None
    from tenter.hooks.checks import ahead, runner, session

    results = []
    for checks, work in session.work_on(context, changes, "edit", lambda c: c.preset.formatter):
        if len(work.edits) <= _MAX_FORMATTED_FILES:
            found = runner.format_edits(checks, work, session.deadline(context))
            linters = [check.config for check in checks if check.preset.linter]  # told by the batch
            results += [r for r in found if r.outcome == "error" or r.check not in linters]
        ahead.start(event.tool_use_id, checks, work, session.deadline(context))
    return session.feedback(context, results)


def after_batch(event: PostToolBatch, context: HookContext) -> Reply | None:
    results = background.collect(context)
    changes = context.cached(Changes).in_batch()
    if not changes and not results:
        return None
    from tenter.hooks.checks import ahead, runner, session

    for checks, work in session.work_on(context, changes, "edit", lambda _: True):
        background.start(context, [check for check in checks if check.config.background], work)
        early = ahead.passed([call.tool_use_id for call in event.tool_calls], work)
        done = [result.check for result in early]
        awaited = [c for c in checks if not c.config.background and c.config not in done]
        results += early + runner.run_checks(awaited, work, session.deadline(context))
    return session.feedback(context, results)
