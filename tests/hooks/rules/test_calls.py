import pytest

from tenter.hooks.rules import expressions
from tests.support.sandbox import bash_step, shown

USE_UV = 'command = "pip install *"\nsay = "Use `uv add`."'


def with_rule(box, keys, files=None):
    box.commit({"tenter.toml": f'[[rule]]\nname = "ours"\n{keys}\n', **(files or {})})
    box.trust()


def write(box, name, content="x\n"):
    return box.pre("Write", {"file_path": str(box.root / name), "content": content})


def edit(box, name, old, new):
    return box.pre(
        "Edit", {"file_path": str(box.root / name), "old_string": old, "new_string": new}
    )


@pytest.mark.parametrize(
    "command",
    [
        "cd api && sudo pip install x",
        "bash -c 'pip3 install x'",
        "python -m pip install x",
        "echo $(env A=1 pip install x)",
        "P=pip; $P install x",
    ],
)
def test_a_command_is_found_wherever_it_runs(box, command):
    with_rule(box, USE_UV)
    answer = box.bash(command)
    assert answer.decision == "deny"
    assert answer.reason.startswith("ours: this runs `pip")
    assert answer.reason.endswith("Use `uv add`.")


@pytest.mark.parametrize(
    "command",
    ["git commit -m 'pip install x'", "echo pip install x", "uv pip install x", "# pip install x"],
)
def test_a_mention_of_a_command_passes(box, command):
    with_rule(box, USE_UV)
    assert box.bash(command).silent


def test_an_exempt_command_shelters_what_it_starts(box):
    keys = 'command = ["pytest *", "!uv run *", "!make test"]'
    with_rule(box, keys, {"Makefile": "test:\n\tpytest -q\nother:\n\tpytest\n"})
    assert box.bash("uv run pytest -x").silent
    assert box.bash("make test").silent
    assert box.bash("make test && pytest").stopped
    assert "through" in box.bash("make other").reason


def test_ask_and_warn(box):
    with_rule(box, f'{USE_UV}\naction = "ask"')
    assert box.bash("pip install x").decision == "ask"
    with_rule(box, f'{USE_UV}\naction = "warn"')
    answer = box.bash("pip install x")
    assert answer.decision is None
    assert "Use `uv add`." in answer.context


def test_a_path_is_found_by_any_way_of_changing_it(box):
    with_rule(box, 'path = ["gen/api/**", "!*.md"]', {"gen/api/a.py": "a\n", "b.py": "b\n"})
    (box.root / "link").symlink_to("gen/api")
    assert write(box, "gen/api/new.py").stopped
    assert write(box, "GEN/API/a.py").stopped
    assert write(box, "link/a.py").stopped
    for command in ["sed -i s/a/b/ gen/api/a.py", "cd gen && echo x >> api/a.py", "rm -r gen"]:
        assert box.bash(command).reason.startswith("ours: ")
    assert box.bash("mv gen old").stopped
    assert box.bash("cat gen/api/a.py > b.py").silent
    assert write(box, "gen/api/README.md").silent


def test_reading_counts_when_asked_for(box):
    with_rule(box, 'path = "answers/**"\naccess = ["read"]', {"answers/1.txt": "42\n"})
    assert box.pre("Read", {"file_path": str(box.root / "answers/1.txt")}).stopped
    assert box.bash("head answers/1.txt").stopped
    assert box.bash("grep 42 answers/*").stopped
    assert box.pre("Grep", {"pattern": "42", "path": "answers"}).stopped
    assert box.bash("ls").silent


def test_naming_the_read_tool_means_reading(box):
    with_rule(box, 'path = "*.lock"\ntool = "Read"', {"uv.lock": ""})
    assert box.pre("Read", {"file_path": str(box.root / "uv.lock")}).stopped


def test_only_new_content_counts(box):
    old = "console.log(1)\n"
    with_rule(box, "content = 'console\\.log'\npath = '*.ts'", {"old.ts": old})
    assert "writes `console.log` to new.ts" in write(box, "new.ts", old).reason
    assert box.bash("cat > new.ts <<'EOF'\nconsole.log(2)\nEOF").stopped
    assert edit(box, "old.ts", old, old * 2).stopped
    assert edit(box, "old.ts", old, old + "run()\n").silent
    assert write(box, "old.ts", old + "run()\n").silent
    assert write(box, "notes.md", old).silent


def test_mcp_tools_by_name_and_by_argument(box):
    with_rule(box, 'tool = "mcp__mail__send.*"')
    assert box.pre("mcp__mail__send_message", {"to": "a"}).stopped
    assert box.pre("mcp__mail__search", {"to": "a"}).silent
    with_rule(box, 'tool = "mcp__db__.*"\ncontent = "(?i)salaries"')
    assert box.pre("mcp__db__query", {"batch": [{"sql": "select * from Salaries"}]}).stopped
    assert box.pre("mcp__db__query", {"sql": "select 1"}).silent


def test_a_refusal_repeats_no_secret(box):
    with_rule(box, 'command = "deploy *"')
    assert "dummy-4821" not in box.bash("deploy --token=dummy-4821").reason


def test_an_untrusted_project_may_still_refuse(box):
    box.commit({"tenter.toml": f'[[rule]]\nname = "ours"\n{USE_UV}\n'})
    assert box.bash("pip install x").stopped


@pytest.mark.client
def test_the_client_shows_a_refusal_and_a_warning(box):
    warning = '[[rule]]\nname = "todo"\ncontent = "TODO"\naction = "warn"\nsay = "File a ticket."'
    with_rule(box, f'command = "touch *"\nsay = "Use Write."\n{warning}')
    assert box.tenter("init").returncode == 0
    run = box.drive([bash_step("sh -c 'touch a'"), bash_step("echo TODO > b")])
    assert "ours: this runs `touch a`. Use Write." in shown(run, 0)
    assert not (box.root / "a").exists()
    assert "File a ticket." in shown(run, 1)
    assert box.read("b") == "TODO\n"


def test_a_search_counts_as_reading_the_files_that_it_reaches(box):
    files = {"answers/1.txt": "42\n", "src/a.py": "a\n", "lib/b.py": "b\n"}
    with_rule(box, 'path = "answers/**"\naccess = ["read"]', files)
    (box.root / "lib/link.txt").symlink_to("../answers/1.txt")
    for command in ["grep -r 42 .", "rg 42", "git grep 42", "tar cf - .", "grep -R 42 lib"]:
        assert box.bash(command).reason.startswith("ours: "), command
    assert box.pre("Grep", {"pattern": "42", "output_mode": "content"}).stopped
    for command in ["rg 42 src", "rg 42 -g '*.py'", "grep -r 42 . --include='*.py'"]:
        assert box.bash(command).silent, command


@pytest.mark.parametrize(
    ("keys", "decision"),
    [
        ("content = '(a|aa)+$'", "deny"),
        ("tool = '(a|aa)+$'", "deny"),
        ("content = '(a|aa)+$'\naction = 'warn'", None),
    ],
)
def test_a_pattern_that_never_ends_is_stopped(box, monkeypatch, keys, decision):
    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    with_rule(box, keys)
    endless = "a" * 80 + "!"
    answer = box.pre(endless, {}) if "tool" in keys else write(box, "a.txt", endless)
    assert answer.decision == decision
    assert "ours: the rules' regular expressions took over" in answer.reason + answer.notice


def test_the_time_limit_covers_many_slow_matches(box, monkeypatch):
    monkeypatch.setattr(expressions, "SECONDS", 0.05)
    with_rule(box, "content = '(a|aa)+$|!'")
    assert "took over" in write(box, "a.txt", ("a" * 18 + "!") * 100_000).reason
