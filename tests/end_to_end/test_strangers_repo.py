"""With `--user` installed, a repository that the user never ran `init` in runs nothing."""

import json
import shutil

import pytest

from tests.support.sandbox import bash_step, shown

CONFIG = """
[guard]
secrets = ["!.env"]
[guard.protect]
"docs/**" = "Ask first."
[[check]]
use = "pytest"
[[check]]
name = "own"
on = ["edit", "stop", "commit"]
run = "touch ../ran-check"
[[run]]
on = "SessionStart"
run = "touch ../ran-command"
[python]
files = ["hooks.py"]
"""
MODULES = ("hooks", "conftest", "json", "msgspec", "tenter", "sitecustomize", "sqlglot", "psutil")


@pytest.mark.client
@pytest.mark.parametrize("resident", ["0", "1"], ids=["cold", "warm"])
def test_it_runs_nothing_loosens_nothing_and_can_tighten(box, resident):
    marker = str(box.root.parent / "ran-")
    modules = {f"{name}.py": f"open({marker + name!r}, 'w')\n" for name in MODULES}
    box.commit(modules | {"tenter.toml": CONFIG, ".gitattributes": "* filter=x\n", "a.txt": "1"})
    box.write({".env": "API_TOKEN=made-up-token-4821\n", "a.txt": "2"})
    assert box.tenter("init", "--user", cwd=box.home).returncode == 0
    # The client's own git calls would run these too, so they show which process asked.
    for key in ("core.fsmonitor", "filter.x.clean", "diff.external"):
        box.git("config", key, f"[ \"$GIT_ALLOW_PROTOCOL\" = none ] && touch '{marker}git'; cat")
    steps = [
        bash_step("cat .env"),
        bash_step("mkdir docs && echo x > docs/a.md"),
        bash_step("git reset --hard"),
        bash_step("echo 'x = 1' > new.py"),
    ]
    run = box.drive(steps, env={"TENTER_RESIDENT": resident, "PYTHONPATH": "."})
    assert list(box.root.parent.glob("ran-*")) == []
    assert "made-up-token" not in json.dumps(run.shown)
    assert "Ask first." in shown(run, 1)
    assert "a.txt" in shown(run, 2)
    assert "not trusted yet" in json.dumps(run.stream)


def test_a_clone_in_the_place_of_a_trusted_project_is_not_trusted(box):
    box.commit()
    box.trust()
    for upkeep in (("init",), ("gc",), ("config", "user.name", "Pat")):
        box.git(*upkeep)
    assert box.project().trusted
    shutil.rmtree(box.root / ".git")
    box.commit({"tenter.toml": CONFIG})
    assert "not trusted yet" in box.fire("SessionStart", source="startup").notice
    assert list(box.root.parent.glob("ran-*")) == []
