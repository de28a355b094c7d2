"""Tables of commands, grouped under the rule that should speak. None of them is ever run."""

import pytest


def verdicts(text):
    """A line at the margin names a rule or "pass", then "clean" for the project with no changes."""
    rows, rule, state = [], None, None
    for line in text.strip().splitlines():
        if line.startswith(" "):
            rows.append(pytest.param(line.strip(), state, rule, id=f"{line.strip()} {state or ''}"))
        elif line:
            rule, state = [*line.split(), None][:2]
    return pytest.mark.parametrize(("command", "state", "rule"), rows)
