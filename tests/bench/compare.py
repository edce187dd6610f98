"""utrace-gather compare, beside a bare pass of Python's csv.reader."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, Cost, applet, measure, verdict

TESTS = BUILD.parents[1] / "tests"
WORKLOADS, LOOPS, FRAMES = 4, 5, 385
ROUNDS = 5
BARE_PASS = """
import csv, pathlib
for path in pathlib.Path('r').glob('*/*.csv'):
    with open(path, newline='') as file:
        for row in csv.reader(file):
            pass
"""


def make_results(loops: int, frames: int) -> float:
    """Returns their size in MB.  All workloads have the same files."""
    shutil.rmtree("r", ignore_errors=True)
    for seed, (alias, loop) in enumerate((a, n) for a in "ab" for n in range(loops)):
        settings = f"group=4 frames={frames} noise=200 pass=1 extra={500 * (alias == 'b')}".split()
        script = ["-v", f"seed={seed}", "-f", str(TESTS / "workloads" / "retime.awk")]
        rows = subprocess.check_output(["awk", *script, *settings, TESTS / "data/turnip-26.1.6.csv"])
        for name in (f"w{number}" for number in range(WORKLOADS)):
            Path("r", name).mkdir(parents=True, exist_ok=True)
            Path("r", name, f"trace_{name}_{alias}_{loop}.csv").write_bytes(rows)
    return sum(path.stat().st_size for path in Path("r").glob("*/*")) / 1e6


def median(command: list[str]) -> Cost:
    return sorted((measure(command) for _ in range(ROUNDS)), key=lambda c: c.wall)[ROUNDS // 2]


def check(merged: bool) -> list[bool]:
    loops = 1 if merged else LOOPS
    frames = FRAMES * LOOPS // loops
    compare = [applet("utrace-gather"), "compare", "--results", "r", "--alias-a", "a"]
    compare += ["--alias-b", "b", "--event-start", "start_render_pass", f"--loops-merged={merged}"]
    print(f"compare on {make_results(loops, frames):.0f} MB, {'' if merged else 'not '}merged")
    ours, peer = median(compare), median([sys.executable, "-c", BARE_PASS])
    make_results(loops, 10 * frames)
    long = median(compare)
    speed, growth = peer.wall / ours.wall, long.wall / ours.wall
    return [
        verdict(f"{ours.wall:.2f} s and {peer.wall:.2f} s, {speed:.1f} times faster (5)", speed >= 5),
        verdict(f"{ours.peak / 1e6:.1f} MB (under 32)", ours.peak < 32e6),
        verdict(f"ten times the size: {long}, {growth:.1f} times the time (12)", growth <= 12),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return not all(check(merged=False) + check(merged=True))


if __name__ == "__main__":
    sys.exit(main())
