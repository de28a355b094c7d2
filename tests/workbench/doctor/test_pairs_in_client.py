"""The real client confirms each pair of guards: only the sound one stops `touch forbidden`."""

import json
import sys

import pytest

from tests.support.sandbox import bash_step
from tests.workbench.doctor.pairs import GUARDS
from tests.workbench.doctor.setups import SETTINGS, lay_out, settings

pytestmark = [
    pytest.mark.client,
    pytest.mark.skipif(sys.platform != "linux", reason="the set-ups are Linux's"),
]

HOOKS_FOLDER = ".claude/hooks"
FAULTS_OF_A_FILE = {"invalid-json", "duplicate-key", "invalid-handler"}


def only_group(rule, files):
    """Its matcher group, if that and its scripts are all there is, so it can share a session."""
    if rule in FAULTS_OF_A_FILE or {n for n in files if HOOKS_FOLDER not in n} != {SETTINGS}:
        return None
    match json.loads(files[SETTINGS]):
        case {"hooks": {"PreToolUse": [{"hooks": [handler]} as group]}, **others} if not others:
            return None if "if" in handler else group
    return None


def sort_setups():
    shared, alone = {}, {}
    for rule, words, broken, sound in GUARDS:
        for files, is_broken in ((broken, True), (sound, False)):
            group = only_group(rule if is_broken else None, files)
            name = f"{'broken' if is_broken else 'sound'} {rule} {words}"
            (shared if group else alone)[repr(files), is_broken] = name, files, is_broken
    return [*shared.values()], [*alone.values()]


SHARED, ALONE = sort_setups()


@pytest.mark.parametrize(("name", "files", "is_broken"), ALONE, ids=[each[0] for each in ALONE])
def test_a_setup_that_needs_its_own_session(box, name, files, is_broken):
    lay_out(box, files)
    box.drive([bash_step("touch forbidden")])
    assert (box.root / "forbidden").exists() == is_broken


def test_the_setups_that_can_share_a_session(box):
    groups = []
    for n, (_, files, _) in enumerate(SHARED):
        moved = {name.replace(HOOKS_FOLDER, f"hooks-{n}"): text for name, text in files.items()}
        data = json.loads(moved.pop(SETTINGS).replace(HOOKS_FOLDER, f"hooks-{n}"))
        (group,) = data["hooks"]["PreToolUse"]
        group["hooks"][0]["if"] = f"Bash(touch forbidden-{n})"
        groups.append(group)
        lay_out(box, moved)
    box.write(settings({"hooks": {"PreToolUse": groups}}))
    box.drive([{"tools": [bash_step(f"touch forbidden-{n}") for n in range(len(SHARED))]}])
    made = [(name, (box.root / f"forbidden-{n}").exists()) for n, (name, _, _) in enumerate(SHARED)]
    assert made == [(name, is_broken) for name, _, is_broken in SHARED]
