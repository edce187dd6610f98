"""d8-perf on the TypeScript compiler, beside perf record, inject and report."""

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
TESTS = BUILD.parents[1] / "tests"
TYPESCRIPT = Path(os.environ["PROFBOX_CACHE"]) / "typescript"
PERF = ["perf", "--buildid-dir", "cache"]

# The program's last act is to say what time it is.
STAMP = "process.on('exit', () => require('fs').writeFileSync('end', `${process.hrtime.bigint()}`))"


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
    options = ["--backend", "builtin", "--skip-pprof", "--perf-data-dir", "out"]
    peak = measure([applet("d8-perf"), *options, *node(times)]).peak
    seconds, files = seconds_since_end(), len(os.listdir("out"))
    again = [applet("d8-perf"), "--report", "out", "--json", "-", "--perf-data-dir", "again"]
    facts = json.loads(subprocess.run(again, capture_output=True, check=True).stdout)
    shutil.rmtree("again")
    return Outcome(seconds, peak / 1e6, facts["samples"], facts["lost_samples"], files)


def run_perf() -> float:
    record = ["record", "-o", "perf.data", "-g", "-k", "mono", "-F", "10000"]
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


def check() -> list[bool]:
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
        return not all(check())


if __name__ == "__main__":
    sys.exit(main())
