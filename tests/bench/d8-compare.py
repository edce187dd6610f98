"""How often d8-perf --baseline is right, on real runs of node."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import applet, verdict

TRIALS = 20
RUNS = "5"

# Four functions of unlike work. The argument is extra work for one of them.
PROGRAM = """
const text = JSON.stringify(Array.from({ length: 50 }, (_, i) => ({ i })));
function parse() { for (let i = 0; i < 12000; i++) JSON.parse(text); }
function sum() { let s = 0; for (let i = 0; i < 1.5e7; i++) s = (s + i) % 1009; }
function sort() { Array.from({ length: 1e5 }, (_, i) => i * 7919 % 10007).sort((a, b) => a - b); }
function planted(n) { let s = 0; for (let i = 0; i < n; i++) s = (s + i) % 1013; }
parse(); sum(); sort(); planted(5e6 + Number(process.argv[2]));
"""
PLANTED_BASE = 5e6


def record(folder: str, extra: float) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--backend", "builtin", "--skip-pprof", "--runs", RUNS, "--perf-data-dir", folder]
    command = [applet("d8-perf"), *options, "node", "app.js", str(extra)]
    subprocess.run(command, capture_output=True, check=True)


def compare(new: str, old: str) -> tuple[str, float, list[tuple[str, str, float]]]:
    """The verdict, the old seconds, and each function's name, verdict and old seconds."""
    command = [applet("d8-perf"), "--report", new, "--baseline", old, "--json", "-"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["comparison"]
    functions = [(f["name"], f["verdict"], f["old_s"]) for f in found["functions"]]
    return found["verdict"], found["old_s"], functions


def main() -> int:
    alarms = firsts = 0
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("app.js").write_text(PROGRAM)
        print(f"d8-perf --baseline, {TRIALS} comparisons of {RUNS} runs a side")
        for _ in range(TRIALS):
            record("old", 0)
            record("same", 0)
            whole, seconds, functions = compare("same", "old")
            alarms += whole != "same" or functions[0][1] != "same"
            planted = next(time for name, _, time in functions if name == "planted")
            record("slower", PLANTED_BASE * 0.2 * seconds / planted)
            firsts += compare("slower", "old")[2][0][:2] == ("planted", "slower")
    return not all(
        [
            verdict(f"a program differs from itself {alarms} times (at most 1)", alarms <= 1),
            verdict(f"a function that adds 20% is first {firsts} times (19)", firsts >= TRIALS - 1),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
