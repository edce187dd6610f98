"""What the benchmarks share."""

import contextlib
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO

BUILD = Path(__file__).resolve().parents[2] / "build" / "tests"


def applet(name: str) -> str:
    return str(BUILD / "links" / name)


def verdict(text: str, met: bool) -> bool:
    print(f"  {text}: {'met' if met else 'MISSED'}")
    return met


def status_sum(pid: int, *fields: str) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.split(":")[0] in fields)


def watch_peak(command: Sequence[str], output: IO[str]) -> int:
    """Run it, and give its own peak in bytes: wait4 would count its children."""
    peak = 0
    with subprocess.Popen(command, stdout=output, stderr=output) as run:
        while run.poll() is None:
            with contextlib.suppress(OSError):
                peak = status_sum(run.pid, "VmHWM") or peak
            time.sleep(0.005)
    if run.returncode:
        sys.exit(f"failed: {command}")
    return peak * 1024
