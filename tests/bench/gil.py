"""What gil-trace costs its target, beside bpftrace and py-spy in the same run."""

import json
import os
import shutil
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
PAIRS = 50000
ROUNDS = 4

# On the way to a system call, drop_gil is inlined in PyEval_SaveThread.
PROBES = """
uprobe:PYTHON:take_gil { @since[tid] = nsecs; }
uprobe:PYTHON:drop_gil, uprobe:PYTHON:PyEval_SaveThread /@since[tid]/ {
    @held[tid] = hist(nsecs - @since[tid]);
}
"""

# No tracer that traps at each take and each drop can cost less than this.
EMPTY_PROBES = "uprobe:PYTHON:take_gil, uprobe:PYTHON:PyEval_SaveThread { }"


def bpftrace(probes: str) -> Callable[[str], list[str]]:
    """Its BEGIN comes before it attaches, and its first interval after."""
    ready = 'interval:ms:20 /!@said/ { @said = 1; printf("tracing\\n"); }'

    def command(pid: str) -> list[str]:
        program = probes.replace("PYTHON", os.readlink(f"/proc/{pid}/exe")) + ready
        return ["bpftrace", "-B", "none", "-e", program]

    return command


def ours(*options: str) -> Callable[[str], list[str]]:
    common = [applet("gil-trace"), "-o", "timeline", "--json", "report"]
    return lambda pid: [*common, *options, "--pid", pid]


# Each has the word with which it says that it has attached.
TRACERS: dict[str, tuple[Callable[[str], list[str]], str]] = {
    "uprobe --no-names": (ours("--method", "uprobe", "--no-names"), "tracing"),
    "uprobe": (ours("--method", "uprobe"), "tracing"),
    "breakpoint": (ours("--method", "breakpoint"), "tracing"),
    "futex": (ours("--method", "futex"), "tracing"),
    "sample": (ours("--method", "sample"), "tracing"),
    "nothing": (lambda pid: ["sh", "-c", "echo tracing; exec sleep 1000"], "tracing"),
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


def load(target: "subprocess.Popen[str]", name: str) -> tuple[float, float]:
    """Wall and processor seconds."""
    assert target.stdin and target.stdout
    print(name, file=target.stdin, flush=True)
    wall, processor = map(float, target.stdout.readline().split())
    return wall, processor


def compare(name: str, target: "subprocess.Popen[str]", twin: "subprocess.Popen[str]") -> None:
    """A shared machine's speed wanders, so each load has an untraced one beside it."""
    for _ in range(40 if name in ("uprobe", "nothing") else 10):
        first, second, third, fourth = (load(each, "cpu")[0] for each in (target, twin, twin, target))
        figures[name, "cpu"].append((first + fourth) / (second + third))
    slow = name == "breakpoint"
    for _ in range(1 if slow else 6):
        wall = load(target, "pairs")[0]
        figures[name, "pair"].append((wall - load(twin, "pairs")[0]) / PAIRS * 1e6)
        figures[name, "rate"].append(2 * PAIRS / wall)
    for _ in range(1 if slow else 4):
        figures[name, "pipes"].append(load(target, "pipes")[1] / load(twin, "pipes")[1])


def measure() -> None:
    """Each has a copy of the interpreter, since bpftrace probes a file."""
    pipe, env = subprocess.PIPE, {"PYTHONHOME": str(PYTHON.parents[1]), "PYTHONHASHSEED": "0"}
    first, second = ([shutil.copy(PYTHON, f"./python3.11-{i}"), LOADS] for i in "ab")
    with (
        subprocess.Popen(first, stdin=pipe, stdout=pipe, text=True, env=env) as target,
        subprocess.Popen(second, stdin=pipe, stdout=pipe, text=True, env=env) as twin,
    ):
        load(target, "cpu")
        load(twin, "cpu")
        for _ in range(ROUNDS):
            for name in TRACERS:
                with traced(name, target.pid):
                    compare(name, target, twin)
            target, twin = twin, target


def median(name: str, figure: str) -> float:
    return statistics.median(figures[name, figure])


def merge() -> list[bool]:
    """256 ranks, each a copy of ten seconds of four contending threads."""
    script = LOADS.with_name("gil-stacks.py")
    trace = [applet("gil-trace"), "--quiet", "-o", "rank.json", str(PYTHON), str(script), "contends", "10"]
    subprocess.run(trace, env={"RANK": "0"}, stderr=subprocess.DEVNULL, check=True)
    share = os.path.getsize("rank.gilrec") / os.path.getsize("rank.json")
    recording = Path("rank.gilrec").read_bytes()
    Path("ranks").mkdir()
    for rank in range(256):
        Path(f"ranks/{rank}.gilrec").write_bytes(with_rank(recording, rank))
    start = time.perf_counter()
    command = [applet("gil-trace"), "--quiet", "--report", "ranks", "-o", "all.json", "--json", "merged"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        peak = os.wait4(run.pid, 0)[2].ru_maxrss / 1000
    seconds = time.perf_counter() - start
    ranks = len(json.loads(Path("merged").read_text())["ranks"])
    return [
        verdict(f"a recording is {share:.1%} of its timeline, at most 10%", share <= 0.1),
        verdict(f"{ranks} ranks merged in {seconds:.1f} s, under 10", ranks == 256 and seconds < 10),
        verdict(f"merged in {peak:.0f} MB, under 256", peak < 256),
    ]


def with_rank(recording: bytes, rank: int) -> bytes:
    """Rank 0 is the byte 1, before the header's method and before the process's command."""
    number = bytes([(rank + 1) % 128 + 128, (rank + 1) // 128])
    for text in (b"uprobe", bytes(PYTHON)):
        at = recording.index(text) - 2
        recording = recording[:at] + number + recording[at + 1 :]
    return recording


def report() -> list[bool]:
    print(f"{'gil-trace':20} {'CPU-bound':>10} {'drop+take':>10} {'pipes':>7} {'attach':>8} {'peak':>8}")
    for name in TRACERS:
        print(
            f"  {name:18} {median(name, 'cpu') - 1:+10.1%} {median(name, 'pair'):7.2f} us {median(name, 'pipes'):6.2f}x"
            f" {median(name, 'attach') * 1000:5.0f} ms {max(figures[name, 'peak']):5.1f} MB"
        )
    share = median("uprobe --no-names", "pair") / median("bpftrace", "pair")
    rate = median("uprobe", "rate")
    lost = sum(figures["uprobe", "lost"])
    pipes = median("futex", "pipes")
    print(f"  futex on pipes, an aim: 1.5 times the untraced CPU time {'met' if pipes <= 1.5 else 'missed'}")
    return [
        verdict("CPU-bound threads under 2% slower", median("uprobe", "cpu") < 1.02),
        verdict(f"a drop and take at {share:.2f} of bpftrace's cost, at most 0.7", share <= 0.7),
        verdict(f"{lost:.0f} lost at {rate:,.0f} events a second", not lost and rate >= 200000),
        verdict("futex beats bpftrace on pipes", pipes < median("bpftrace", "pipes")),
        verdict("under 32 MB", max(figures["uprobe", "peak"]) < 32),
        verdict("attached within 200 ms", median("uprobe", "attach") < 0.2),
    ]


def main() -> int:
    if os.geteuid() or not PYTHON.exists():
        sys.exit("the benchmark of gil-trace needs root, and micromamba for its tools")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure()
        return not all(report() + merge())


if __name__ == "__main__":
    sys.exit(main())
