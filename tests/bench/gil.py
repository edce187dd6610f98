"""What gil-trace costs its target, beside bpftrace and py-spy in the same run."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from common import BUILD, applet, status_sum, verdict

CACHE = Path(os.environ["PROFBOX_CACHE"])
# bpftrace needs an interpreter that has kept take_gil and drop_gil.
PYTHON = CACHE / "python-3.11" / "bin" / "python3.11"
LOADS = BUILD.parents[1] / "tests" / "workloads" / "gil-load.py"
PAIRS = 100000
ROUNDS = 5

# On the way to a system call, drop_gil is inlined in PyEval_SaveThread.
PROBES = """
uprobe:PYTHON:take_gil { @since[tid] = nsecs; }
uprobe:PYTHON:drop_gil, uprobe:PYTHON:PyEval_SaveThread /@since[tid]/ {
    @held[tid] = hist(nsecs - @since[tid]);
}
""".replace("PYTHON", str(PYTHON))

# No tracer that traps at each take and each drop can cost less than this.
EMPTY_PROBES = f"uprobe:{PYTHON}:take_gil, uprobe:{PYTHON}:PyEval_SaveThread {{ }}"


def bpftrace(probes: str) -> Callable[[str], list[str]]:
    """Its BEGIN comes before it attaches, and its first interval after."""
    ready = 'interval:ms:20 /!@said/ { @said = 1; printf("tracing\\n"); }'
    return lambda pid: ["bpftrace", "-B", "none", "-p", pid, "-e", probes + ready]


def ours(*options: str) -> Callable[[str], list[str]]:
    common = [applet("gil-trace"), "-o", "timeline", "--json", "report"]
    return lambda pid: [*common, *options, "--pid", pid]


# Each has the word with which it says that it has attached.
TRACERS: dict[str, tuple[Callable[[str], list[str]], str]] = {
    "uprobe --no-names": (ours("--method", "uprobe", "--no-names"), "tracing"),
    "uprobe": (ours("--method", "uprobe"), "tracing"),
    "breakpoint": (ours("--method", "breakpoint"), "tracing"),
    "sample": (ours("--method", "sample"), "tracing"),
    "bpftrace": (bpftrace(PROBES), "tracing"),
    "bpftrace, empty": (bpftrace(EMPTY_PROBES), "tracing"),
    "py-spy --gil": (
        lambda pid: [str(CACHE / "py-spy/bin/py-spy"), "record", "--gil", "-o", "svg", "-p", pid],
        "Sampling",
    ),
}

figures: dict[tuple[str, str], list[float]] = defaultdict(list)


@contextmanager
def traced(name: str, pid: int) -> Iterator[None]:
    if name not in TRACERS:
        yield
        return
    command, word = TRACERS[name]
    start = time.perf_counter()
    with subprocess.Popen(command(str(pid)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        assert run.stdout
        if not any(word.encode() in line for line in run.stdout):
            sys.exit(f"{name} did not attach")
        figures[name, "attach"].append(time.perf_counter() - start)
        yield
        figures[name, "peak"].append(status_sum(run.pid, "VmHWM") / 1000)
        run.send_signal(signal.SIGINT)
        run.stdout.read()
    if Path("report").exists():
        figures[name, "lost"].append(json.loads(Path("report").read_text())["lost_events"])
        Path("report").unlink()


def measure() -> None:
    """One target throughout, and the tracers in turns."""
    pipe = subprocess.PIPE
    with subprocess.Popen([PYTHON, LOADS], stdin=pipe, stdout=pipe, text=True) as target:

        def load(name: str) -> list[float]:
            assert target.stdin and target.stdout
            print(name, file=target.stdin, flush=True)
            return [float(word) for word in target.stdout.readline().split()]

        load("cpu")
        for name in ["bare", *TRACERS] * ROUNDS:
            with traced(name, target.pid):
                figures[name, "cpu"] += [load("cpu")[0] for _ in range(5)]
                figures[name, "pairs"].append(load("pairs")[0])
                figures[name, "pipes"].append(load("pipes")[1])


def median(name: str, figure: str) -> float:
    return statistics.median(figures[name, figure])


def best(name: str, figure: str) -> float:
    """A shared machine only ever adds time, and more than we look for."""
    return min(figures[name, figure])


def ratio(name: str, figure: str) -> float:
    """The scheduler gives the pipes good and bad runs by itself."""
    pick = median if figure == "pipes" else best
    return pick(name, figure) / pick("bare", figure)


def pair_cost(name: str) -> float:
    return (best(name, "pairs") - best("bare", "pairs")) / PAIRS * 1e6


def report() -> list[bool]:
    print(f"{'gil-trace':20} {'CPU-bound':>10} {'drop+take':>10} {'pipes':>7} {'attach':>8} {'peak':>8}")
    for name in TRACERS:
        print(
            f"  {name:18} {ratio(name, 'cpu') - 1:+10.1%} {pair_cost(name):7.2f} us {ratio(name, 'pipes'):6.2f}x"
            f" {median(name, 'attach') * 1000:5.0f} ms {max(figures[name, 'peak']):5.1f} MB"
        )
    share = pair_cost("uprobe --no-names") / pair_cost("bpftrace")
    rate = 2 * PAIRS / median("uprobe", "pairs")
    lost = sum(figures["uprobe", "lost"])
    pipes = ratio("uprobe", "pipes") < ratio("bpftrace", "pipes")
    print(f"  four threads on pipes, an aim: {'beats' if pipes else 'does not beat'} bpftrace")
    return [
        verdict("CPU-bound threads under 2% slower", ratio("uprobe", "cpu") < 1.02),
        verdict(f"a drop and take at {share:.2f} of bpftrace's cost, at most 0.7", share <= 0.7),
        verdict(f"{lost:.0f} lost at {rate:,.0f} events a second", not lost and rate >= 200000),
        verdict("under 32 MB", max(figures["uprobe", "peak"]) < 32),
        verdict("attached within 200 ms", median("uprobe", "attach") < 0.2),
    ]


def main() -> int:
    if os.geteuid() or not PYTHON.exists():
        sys.exit("the benchmark of gil-trace needs root, and micromamba for its tools")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
    return not all(report())


if __name__ == "__main__":
    sys.exit(main())
