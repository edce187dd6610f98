"""What d8-perf costs a program, and its speed beside perf record, inject and report."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from common import BUILD, applet, measure, verdict

ROUNDS = 3
COST_PAIRS = 21
RATE = "2000"
TESTS = BUILD.parents[1] / "tests"
TYPESCRIPT = Path(os.environ["PROFBOX_CACHE"]) / "typescript"
PERF = ["perf", "--buildid-dir", "cache"]

# The program's last act is to say what time it is.
STAMP = "process.on('exit', () => require('fs').writeFileSync('end', `${process.hrtime.bigint()}`))"

# A fixed amount of work, which prints the seconds that it took once it was compiled.
BUSY = """
function work(n) { let sum = 0; for (let i = 0; i < n; i++) sum = (sum + i) % 1000003; return sum; }
for (let i = 0; i < 200; i++) work(1e5);
const start = performance.now();
for (let i = 0; i < 1000; i++) work(1e5);
console.log((performance.now() - start) / 1000);
"""


@dataclass
class Outcome:
    seconds: float
    peak_mb: float
    samples: int
    lost: int
    files: int


def node(times: int, *flags: str) -> list[str]:
    script = TESTS / "workloads" / "compile.js"
    return ["node", *flags, "--require", "./stamp.js", str(script), str(TYPESCRIPT), str(times)]


def seconds_since_end() -> float:
    return (time.monotonic_ns() - int(Path("end").read_text())) / 1e9


def run_ours(times: int) -> Outcome:
    shutil.rmtree("out", ignore_errors=True)
    options = ["--backend", "builtin", "--freq", RATE, "--skip-pprof", "--perf-data-dir", "out"]
    peak = measure([applet("d8-perf"), *options, *node(times)]).peak
    seconds, files = seconds_since_end(), len(os.listdir("out"))
    again = [applet("d8-perf"), "--report", "out", "--json", "-", "--perf-data-dir", "again"]
    facts = json.loads(subprocess.run(again, capture_output=True, check=True).stdout)
    shutil.rmtree("again")
    return Outcome(seconds, peak / 1e6, facts["samples"], facts["lost_samples"], files)


def run_perf() -> float:
    record = ["record", "-o", "perf.data", "-g", "-k", "mono", "-F", RATE]
    for step in (
        record + node(1, "--perf-prof", "--interpreted-frames-native-stack"),
        ["inject", "--jit", "-i", "perf.data", "-o", "jitted"],
        ["report", "-i", "jitted", "--stdio", "--no-children", "-g", "none"],
    ):
        subprocess.run(PERF + step, capture_output=True, check=True)
    seconds = seconds_since_end()
    for path in [*Path().glob("jit*"), *Path().glob("perf.data*")]:
        path.unlink()
    shutil.rmtree("cache")
    return seconds


def seconds_to_open() -> float:
    drawn = "new Promise(requestAnimationFrame).then(() => performance.now())"
    browser = ["node", str(TESTS / "support" / "browser.js"), str(next(Path("out").glob("*.html")))]
    return float(subprocess.check_output([*browser, "print", drawn])) / 1000


def time_busy_program(profiler: list[str]) -> float:
    command = [*profiler, "node", "-e", BUSY]
    seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
    shutil.rmtree("cost", ignore_errors=True)
    return seconds


def check_default_cost(backend: str) -> bool:
    """The runs of a pair are adjacent and alternate in order, which cancels the machine's drift."""
    profiler = [applet("d8-perf"), "--backend", backend, "--perf-data-dir", "cost"]
    profiler += ["--skip-pprof", "--no-inject"]
    costs = []
    for pair in range(COST_PAIRS):
        if pair % 2:
            plain, sampled = time_busy_program([]), time_busy_program(profiler)
        else:
            sampled, plain = time_busy_program(profiler), time_busy_program([])
        costs.append(sampled / plain - 1)
    low, median, high = statistics.quantiles(costs)
    return verdict(
        f"{backend}: {median:.1%} slower, quartiles {low:.1%} and {high:.1%} (at most 5%)",
        median <= 0.05,
    )


def check_speed() -> list[bool]:
    print("d8-perf on TypeScript, from the program's exit to the results")
    pairs = [(run_perf(), run_ours(1)) for _ in range(ROUNDS)]
    peer = statistics.median(seconds for seconds, _ in pairs)
    ours = sorted((outcome for _, outcome in pairs), key=lambda o: o.seconds)[ROUNDS // 2]
    opening = seconds_to_open()
    times = 10
    while (long := run_ours(times)).samples < 10 * ours.samples:
        times = times * 11 * ours.samples // long.samples + 1
    growth = long.samples / ours.samples
    lost = long.lost + sum(outcome.lost for _, outcome in pairs)
    return [
        verdict(
            f"{ours.samples} samples: {ours.seconds:.2f} s and perf's {peer:.2f} s,"
            f" {peer / ours.seconds:.1f} times faster (10)",
            peer >= 10 * ours.seconds,
        ),
        verdict(f"{ours.peak_mb:.0f} MB (under 64)", ours.peak_mb < 64),
        verdict(f"{ours.files} files (at most 8)", ours.files <= 8),
        verdict(f"{lost} samples lost in all runs (none)", not lost),
        verdict(f"the page opens in {opening:.2f} s (under 2)", opening < 2),
        verdict(
            f"{growth:.1f} times the samples: {long.seconds / ours.seconds:.1f} times the time,"
            f" {long.peak_mb / ours.peak_mb:.1f} times the memory",
            max(long.seconds / ours.seconds, long.peak_mb / ours.peak_mb) <= growth,
        ),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("stamp.js").write_text(STAMP)
        print(f"d8-perf's default rate on a CPU-bound program, the median of {COST_PAIRS} pairs")
        costs = [check_default_cost(backend) for backend in ("builtin", "perf")]
        return not all(costs + check_speed())


if __name__ == "__main__":
    sys.exit(main())
