"""Which calls a matcher and an `if` select."""

from tests.workbench.conformance.answers import RUNS, context
from tests.workbench.conformance.harness import Case, Seen

FIRES = Seen(True, "ctx")
READ = "Read", {"file_path": "src/app.py"}


def bash(command):
    return "Bash", {"command": command}


def write(path):
    return "Write", {"file_path": path, "content": "text\n"}


MATCHERS = [
    ("", FIRES),
    ("*", FIRES),
    (".*", FIRES),
    ("Bash", FIRES),
    ("bash", RUNS),
    ("Bas", RUNS),
    ("Edit|Bash", FIRES),
    ("Edit, Bash", FIRES),
    ("Edit Bash", RUNS),
    ("^Ba", FIRES),
    ("as.", FIRES),
    ("Bash(echo *)", RUNS),
    ("Bash[", RUNS),
    ("^(?!Read)", FIRES),
]
CONDITIONS = [
    ("Bash", bash("echo a"), FIRES),
    ("bash", bash("echo a"), RUNS),
    ("Bash(touch *)", bash("touch a"), FIRES),
    ("Bash(touch *)", bash("echo touch a"), RUNS),
    ("Bash(touch *)", bash("echo a && A=1 touch b"), FIRES),
    ("Bash(touch *)", bash("echo $(touch c)"), FIRES),
    ("Bash(touch *)", bash("sh -c 'touch d'"), RUNS),
    ("Bash(touch *)", bash("/usr/bin/touch e"), RUNS),
    ("Bash(touch *)", bash("echo f | xargs touch"), FIRES),
    ("Bash(touch *)", bash("echo $(echo g)"), RUNS),
    ("Bash(git push *)", bash("echo $(echo g)"), FIRES),
    ("Bash(touch *)", bash("for f in i; do touch $f; done"), FIRES),
    ("Bash(touch *)", bash("cat <<'EOF'\ntouch j\nEOF"), RUNS),
    ("Bash(touch:*)", bash("touch h"), FIRES),
    ("Bash(pwd *)", bash("pwd"), FIRES),
    ("Bash(echo a)", bash("echo a b"), RUNS),
    ("Bash(echo a b)", bash("echo 'a'   \"b\" > out.txt"), FIRES),
    ("Bash(echo *)|Bash(ls *)", bash("echo a"), RUNS),
    ("Edit(*.py)", write("new.py"), RUNS),
    ("Write(*.py)", write("src/new.py"), FIRES),
    ("Write(src/**)", write("docs/new.md"), RUNS),
    ("Read(src/**)", READ, FIRES),
    ("Read(./src/app.py)", READ, FIRES),
    ("Read(/src/*.py)", READ, FIRES),
    ("Read(app.py)", READ, FIRES),
    ("Read(~/work/**)", READ, FIRES),
    ("Read(*.md)", READ, RUNS),
    ("Glob(**/*.py)", ("Glob", {"pattern": "**/*.py"}), FIRES),
]

CASES = [
    *(
        Case(f"matcher `{m}`", seen, [context()], matcher=m, call=bash("pwd"))
        for m, seen in MATCHERS
    ),
    *(
        Case(f"if {rule} on {call}", seen, [{"script": context(), "if": rule}], call=call)
        for rule, call, seen in CONDITIONS
    ),
    Case("SessionStart: another source", RUNS, ["echo zz_out"], "SessionStart", "resume"),
    Case("no matcher applies", Seen(True, "out"), ["echo zz_out"], "UserPromptSubmit", "Other"),
]
