"""What d8-perf costs a program, and its speed beside perf record, inject and report."""

import json
import math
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
COST_ROUNDS = 60
RATE = 2000
SAMPLES = 110_000
TIMES_FASTER = 12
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
for (let i = 0; i < 250; i++) work(1e5);
console.log((performance.now() - start) / 1000);
"""


@dataclass
class Outcome:
    seconds: float
    peak_mb: float
    samples: int
    lost: int
    files: int


def node(samples: int, *flags: str) -> list[str]:
    """A command that works for as long as that many samples take."""
    script = TESTS / "workloads" / "compile.js"
    work = [str(script), str(TYPESCRIPT), "1", str(samples / RATE)]
    return ["node", *flags, "--require", "./stamp.js", *work]


def seconds_since_end() -> float:
    return (time.monotonic_ns() - int(Path("end").read_text())) / 1e9


def run_ours(samples: int) -> Outcome:
    shutil.rmtree("out", ignore_errors=True)
    options = ["--backend", "builtin", f"--freq={RATE}", "--skip-pprof", "--perf-data-dir", "out"]
    peak = measure([applet("d8-perf"), *options, *node(samples)]).peak
    seconds, files = seconds_since_end(), len(os.listdir("out"))
    again = [applet("d8-perf"), "--report", "out", "--json", "-", "--perf-data-dir", "again"]
    facts = json.loads(subprocess.run(again, capture_output=True, check=True).stdout)
    shutil.rmtree("again")
    return Outcome(seconds, peak / 1e6, facts["samples"], facts["lost_samples"], files)


def run_perf() -> float:
    record = ["record", "-o", "perf.data", "-g", "-k", "mono", "-F", str(RATE)]
    for step in (
        record + node(SAMPLES, "--perf-prof", "--interpreted-frames-native-stack"),
        ["inject", "--jit", "-i", "perf.data", "-o", "jitted"],
        ["report", "-i", "jitted", "--stdio", "--no-children", "-g", "none"],
    ):
        subprocess.run(PERF + step, capture_output=True, check=True)
    seconds = seconds_since_end()
    for path in [*Path().glob("jit*"), *Path().glob("perf.data*")]:
        path.unlink()
    shutil.rmtree("cache")
    return seconds


def seconds_of_floor() -> float:
    """What no analysis can shorten: node's exit, and the kernel's work on the files in out."""
    subprocess.run(node(SAMPLES // 10), capture_output=True, check=True)
    exiting, start = seconds_since_end(), time.perf_counter()
    outputs = [*Path("out").glob("*.html"), *Path("out").glob("*.pb")]
    inputs = ["/proc/kallsyms", *Path("out").glob("*.data"), *Path("out").glob("*.dump")]
    subprocess.run(["cat", *map(str, inputs)], stdout=subprocess.DEVNULL, check=True)
    with open("copies", "wb") as copies:
        subprocess.run(["cat", *outputs], stdout=copies, check=True)
    return exiting + time.perf_counter() - start


def seconds_to_open() -> float:
    drawn = "new Promise(requestAnimationFrame).then(() => performance.now())"
    browser = ["node", str(TESTS / "support" / "browser.js"), str(next(Path("out").glob("*.html")))]
    return float(subprocess.check_output([*browser, "print", drawn])) / 1000


def time_busy_program(profiler: list[str]) -> float:
    command = [*profiler, "node", "-e", BUSY]
    seconds = float(subprocess.run(command, capture_output=True, check=True).stdout)
    shutil.rmtree("cost", ignore_errors=True)
    return seconds


def judge_cost(backend: str, costs: list[float]) -> bool:
    """The interval, from ranks alone, holds the true median 19 times in 20."""
    median, rank = statistics.median(costs), int(len(costs) / 2 - math.sqrt(len(costs)))
    low, high = sorted(costs)[rank], sorted(costs)[-1 - rank]
    text = f"{backend}: {median:.1%} slower, 95% interval {low:.1%} to {high:.1%} (at most 5%)"
    return verdict(text, median <= 0.05)


def check_default_cost() -> list[bool]:
    """The plain run lies between the backends, which swap places, to cancel the machine's drift."""
    print(f"d8-perf's default rate on a CPU-bound program, the median of {COST_ROUNDS} pairs")
    profiler = [applet("d8-perf"), "--perf-data-dir", "cost", "--skip-pprof", "--no-inject"]
    costs: dict[str, list[float]] = {"builtin": [], "perf": []}
    for turn in range(COST_ROUNDS):
        first, last = sorted(costs, reverse=bool(turn % 2))
        before = time_busy_program([*profiler, "--backend", first])
        plain = time_busy_program([])
        after = time_busy_program([*profiler, "--backend", last])
        costs[first].append(before / plain - 1)
        costs[last].append(after / plain - 1)
    return [judge_cost(backend, costs[backend]) for backend in costs]


def check_speed() -> list[bool]:
    print("d8-perf on TypeScript, from the program's exit to the results")
    short = run_ours(SAMPLES // 10)
    pairs = [(run_perf(), run_ours(SAMPLES)) for _ in range(ROUNDS)]
    peer = statistics.median(seconds for seconds, _ in pairs)
    ours = sorted((outcome for _, outcome in pairs), key=lambda o: o.seconds)[ROUNDS // 2]
    opening = seconds_to_open()
    print(f"  node's exit, one read of the inputs and a copy of the results take {seconds_of_floor():.2f} s")
    growth = ours.samples / short.samples
    lost = short.lost + sum(outcome.lost for _, outcome in pairs)
    return [
        verdict(
            f"{ours.samples} samples: {ours.seconds:.2f} s and perf's {peer:.2f} s,"
            f" {peer / ours.seconds:.1f} times faster ({TIMES_FASTER})",
            peer >= TIMES_FASTER * ours.seconds,
        ),
        verdict(f"{ours.peak_mb:.0f} MB (under 64)", ours.peak_mb < 64),
        verdict(f"{ours.files} files (at most 8)", ours.files <= 8),
        verdict(f"{lost} samples lost in all runs (none)", not lost),
        verdict(f"the page opens in {opening:.2f} s (under 2)", opening < 2),
        verdict(
            f"{growth:.1f} times the samples: {ours.seconds / short.seconds:.1f} times the time,"
            f" {ours.peak_mb / short.peak_mb:.1f} times the memory",
            max(ours.seconds / short.seconds, ours.peak_mb / short.peak_mb) <= growth,
        ),
    ]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("stamp.js").write_text(STAMP)
        return not all(check_default_cost() + check_speed())


if __name__ == "__main__":
    sys.exit(main())
