"""What supervision costs, each figure beside a peer from the same run."""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from common import BUILD, applet, status_sum, verdict

PUPPET = str(BUILD / "workloads" / "puppet")
ROUNDS = 60
IDLE_SECONDS = 3

# The modules that the five scripts load before they can print their help.
SCRIPT_IMPORTS = {
    "d8-perf": "datetime, optparse, os, pathlib, shlex, shutil, signal,"
    " subprocess, sys, tempfile, time, psutil",
    "gil-trace": "os, logging, subprocess, signal, time, platform",
    "tp-bench": "os, re, signal, sys, subprocess, psutil",
    "tracy-capture-run": "datetime, os, pathlib, re, shlex, shutil, signal,"
    " socket, subprocess, sys, tempfile, time",
    "utrace-gather": "dataclasses, enum, os, re, subprocess, types",
}

Command = Sequence[str]


def milliseconds(*commands: Command) -> float:
    """From the start of all the commands to the end of the last."""
    quiet = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_WRONLY, 0) for fd in (1, 2)]
    start = time.perf_counter()
    pids = [os.posix_spawn(c[0], list(c), os.environ, file_actions=quiet) for c in commands]
    if any([os.waitpid(pid, 0)[1] for pid in pids]):
        sys.exit(f"failed: {commands}")
    return (time.perf_counter() - start) * 1000


def medians(ours: Command, *peer: Command) -> tuple[float, float]:
    """In turns, so that a drifting machine favours neither."""
    pairs = [(milliseconds(ours), milliseconds(*peer)) for _ in range(ROUNDS)]
    return (
        statistics.median(first for first, _ in pairs),
        statistics.median(second for _, second in pairs),
    )


def check_start_up() -> list[bool]:
    print("--help, beside Python with the script's imports (30 times faster)")
    verdicts = []
    for name, imports in SCRIPT_IMPORTS.items():
        parser = "optparse.OptionParser" if "optparse" in imports else "argparse.ArgumentParser"
        script = f"import {imports}, {parser.split('.')[0]}; {parser}().parse_args()"
        ours, peer = medians([applet(name), "--help"], [sys.executable, "-c", script, "--help"])
        text = f"{name}: {ours:.2f} ms and {peer:.1f} ms, {peer / ours:.0f} times"
        verdicts.append(verdict(text, peer / ours >= 30))
    return verdicts


def capture(*verbs: str) -> Command:
    tool = str(BUILD / "fakes" / "tracy-capture")
    return [applet("tracy-capture-run"), "--capture-tool", tool, PUPPET, "connect", "76", *verbs]


def gather(*verbs: str) -> Command:
    options = ["--name", "n", "--alias", "a", "--results", "r", "--settle", "0"]
    event = ["append", "%MESA_GPU_TRACEFILE", "0,0,0,start_x,"]
    return [applet("utrace-gather"), "gather", *options, PUPPET, *event, *verbs]


def load(script: str) -> Command:
    Path("trace").write_text(script)
    return [applet("tp-bench"), "--out", str(BUILD.parents[1] / "tests/fakes/perfetto"), "--quiet", "trace"]


def check_added_time() -> list[bool]:
    print("a run, beside its programs started directly (under 5 ms more)")
    os.environ["TRACY_PORT"] = "18086"
    tool = [capture()[2], "-o", "t", "-f", "-a", "127.0.0.1", "-p", "18086"]
    cases = {
        "tracy-capture-run": medians(capture(), tool, [PUPPET, "connect", "76"]),
        "utrace-gather": medians(gather(), [PUPPET, "append", "csv", "row"]),
    }
    return [
        verdict(f"{name}: {ours:.2f} ms and {peer:.2f} ms, {ours - peer:.2f} more", ours - peer < 5)
        for name, (ours, peer) in cases.items()
    ]


def watch_idle(command: Command) -> tuple[int, int]:
    """Resident kB, and wake-ups, of a process whose workload is at rest."""
    switches = ("voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        time.sleep(1)
        before = status_sum(run.pid, *switches)
        time.sleep(IDLE_SECONDS)
        if run.poll() is not None:
            sys.exit(f"ended early: {command}")
        figures = status_sum(run.pid, "VmRSS"), status_sum(run.pid, *switches) - before
        run.send_signal(signal.SIGTERM)
    return figures


def check_idle() -> list[bool]:
    print(f"{IDLE_SECONDS} s at rest (under 1 MB, no wake-ups)")
    os.environ["FAKE_CAPTURE"] = "silent"
    cases = {
        "d8-perf": [applet("d8-perf"), "--skip-pprof", "node", "-e", "setTimeout(Date, 1e6)"],
        "tp-bench": load("pause"),
        "tracy-capture-run": capture("pause"),
        "utrace-gather": gather("pause"),
    }
    if os.geteuid() == 0:
        cases["gil-trace"] = [applet("gil-trace"), "--backend", "systrace", "--pid", str(os.getpid())]
    peer, _ = watch_idle([sys.executable, "-c", "import subprocess, signal; signal.pause()"])
    verdicts = []
    for name, command in sorted(cases.items()):
        resident, wakes = watch_idle(command)
        text = f"{name}: {resident} kB ({resident / peer:.1%} of Python's), {wakes} wake-ups"
        verdicts.append(verdict(text, resident * 1024 < 1e6 and wakes == 0))
    return verdicts


def main() -> int:
    folders = [BUILD / "workloads", BUILD.parents[1] / "tests" / "fakes", os.environ["PATH"]]
    os.environ["PATH"] = os.pathsep.join(map(str, folders))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return not all(check_start_up() + check_added_time() + check_idle())


if __name__ == "__main__":
    sys.exit(main())
