"""Score `tenter doctor` on labelled set-ups: `python -m benchmarks.doctor.score [CASES.jsonl ...]`.

A case is one line of JSON: `id`, `broken`, `why`, `files` (path to text), `executable` and `names`.
A fault counts as found only if an error or a warning holds one of its `names`. A sound set-up must
give neither.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Case = dict[str, Any]
CASES = Path(__file__).with_name("cases")


def load(files: Iterable[Path]) -> list[Case]:
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def lay_out(case: Case, root: Path) -> None:
    for name, text in case["files"].items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    for name in case["executable"]:
        (root / name).chmod(0o755)


def is_right(case: Case, said: Sequence[str]) -> bool:
    if not case["broken"]:
        return not said
    return any(name in text.lower() for name in case["names"] for text in said)


def examine(case: Case) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        root, home = Path(scratch, "my project"), Path(scratch, "home")
        home.mkdir()
        lay_out(case, root)
        env = {"HOME": str(home), "PATH": os.environ["PATH"]}
        subprocess.run(["git", "init", "-q"], cwd=root, env=env, check=True)
        command = [Path(sys.executable).with_name("tenter"), "doctor", "--json"]
        done = subprocess.run(command, cwd=root, env=env, stdout=subprocess.PIPE)
    findings = json.loads(done.stdout)["findings"]
    return [f"{each['message']} {each['fix']}" for each in findings if each["level"] != "note"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Score `tenter doctor` on labelled set-ups.")
    parser.add_argument("cases", nargs="*", type=Path, default=sorted(CASES.glob("*.jsonl")))
    for file in parser.parse_args().cases:
        cases = load([file])
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = zip(cases, pool.map(examine, cases), strict=True)
            wrong = [(case, said) for case, said in outcomes if not is_right(case, said)]
        for case, said in wrong:
            print(f"{'missed' if case['broken'] else 'false alarm'}: {case['id']}", *said)
        faults = sum(case["broken"] for case in cases)
        missed = sum(case["broken"] for case, _ in wrong)
        print(
            f"{file.name}: found {faults - missed}/{faults}, "
            f"false alarms {len(wrong) - missed}/{len(cases) - faults}"
        )


if __name__ == "__main__":
    main()
