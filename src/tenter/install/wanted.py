"""The entries that a config needs in the settings."""

from collections.abc import Set

from tenter.config.model import Config
from tenter.install.handlers import STANDARD_EVENTS, Scope, handler_for, waking_handler
from tenter.install.judges import judge_groups, needed_events
from tenter.install.merge import Groups


def wanted_groups(scope: Scope, config: Config, python_events: Set[str]) -> Groups:
    events = dict.fromkeys([*STANDARD_EVENTS, *sorted(needed_events(config) | python_events)])
    groups = {event: [{"hooks": [handler_for(event, scope)]}] for event in events}
    if scope == "local" and any(check.background for check in config.check):
        groups["Stop"].append({"hooks": [waking_handler()]})
    for event, judges in judge_groups(config).items():
        groups[event] = [*groups.get(event, []), *judges]
    return groups
