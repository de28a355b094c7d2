import json
import sys
from pathlib import Path

import pytest

from tenter.workbench.doctor.rules import RULES, rule_tables
from tests.support.sandbox import bash_step
from tests.support.tools import REPO, SHARED, needs_shared
from tests.workbench.doctor.pairs import GUARDS, OTHERS
from tests.workbench.doctor.setups import Plain, faults, lay_out

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the set-ups are Linux's")

CASES_FILE = SHARED / "cases" / "doctor.jsonl"
CASES = [*map(json.loads, CASES_FILE.read_text().splitlines())] if CASES_FILE.exists() else []
# Model-labelled: other spellings of the same faults, and, with no rule, sound set-ups.
VARIATIONS_FILE = Path(__file__).with_name("variations.jsonl")
VARIATIONS = [*map(json.loads, VARIATIONS_FILE.read_text(encoding="utf-8").splitlines())]


def each(pairs):
    ids = [f"{rule}-{words}" for rule, words, _, _ in pairs]
    return pytest.mark.parametrize(("rule", "words", "broken", "sound"), pairs, ids=ids)


@each(GUARDS + OTHERS)
def test_a_fault_is_named(box, rule, words, broken, sound):
    found = faults(box, broken)
    assert any(f.rule == rule and words in f"{f.message} {f.fix}" for f in found), found


@each(GUARDS + OTHERS)
def test_a_near_miss_passes(box, rule, words, broken, sound):
    assert faults(box, sound) == []


@pytest.mark.client
@each(GUARDS)
def test_the_client_agrees_that_only_the_sound_guard_works(box, rule, words, broken, sound):
    for name, files, is_made in (("a broken one", broken, True), ("a sound one", sound, False)):
        box.root = box.root.with_name(name)
        lay_out(box, files)
        box.drive([bash_step("touch forbidden")])
        assert (box.root / "forbidden").exists() == is_made, name


@pytest.mark.parametrize("case", VARIATIONS, ids=lambda case: case["id"])
def test_a_variation(box, case):
    plain = case.get("without_run_bit", ())
    found = faults(box, {n: Plain(c) if n in plain else c for n, c in case["files"].items()})
    assert case["rule"] in [each.rule for each in found] if case["rule"] else not found, found


def test_every_rule_that_needs_no_run_or_install_has_a_pair():
    elsewhere = {"unread-code", "tenter-install", "tenter-tool"}
    elsewhere |= {rule for rule in RULES if rule.startswith("probe-")}
    assert {pair[0] for pair in GUARDS + OTHERS} == RULES.keys() - elsewhere


def test_the_manual_lists_the_rules():
    assert rule_tables() in (REPO / "docs" / "doctor.md").read_text(encoding="utf-8")


@needs_shared
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_shared_case(box, case):
    runs = case["executable"]
    found = faults(box, {n: c if n in runs else Plain(c) for n, c in case["files"].items()})
    said = " ".join(f"{finding.message} {finding.fix}" for finding in found).lower()
    assert any(name in said for name in case["names"]) if case["broken"] else not found, found
