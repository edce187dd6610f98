"""What the benchmarks share."""

import os
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build" / "tests"


def applet(name: str) -> str:
    return str(BUILD / "links" / name)


def verdict(text: str, met: bool) -> bool:
    print(f"  {text}: {'met' if met else 'MISSED'}")
    return met


def status_sum(pid: int, *fields: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.split(":")[0] in fields)


@dataclass
class Cost:
    wall: float
    cpu: float
    peak: int
    user: float  # the part of cpu that is not the kernel's

    def __str__(self) -> str:
        return f"{self.wall:.2f} s, {self.cpu:.2f} s of CPU, {self.peak / 1e6:.1f} MB"


def measure(command: Sequence[str]) -> Cost:
    """The peak is watched, since wait4 would count its children's and ours."""
    peak, start = 0, time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    pid = os.posix_spawn(command[0], list(command), os.environ, file_actions=quiet)
    while not (ending := os.wait4(pid, os.WNOHANG))[0]:
        peak = status_sum(pid, "VmHWM") or peak
        time.sleep(0.005)
    _, status, usage = ending
    if status:
        sys.exit(f"failed: {command}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak * 1024, usage.ru_utime)
