"""The built-in recorder on a real client, beside $TRACY_CAPTURE if that is set."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import BUILD, Cost, applet, measure, verdict

ZONES = 50_000_000
ROUNDS = 3
RUN = applet("tracy-capture-run")
TOOL = os.environ.get("TRACY_CAPTURE")


def build_client(name: str) -> None:
    cached = Path(os.environ["PROFBOX_CACHE"]) / "tracy-0.13.1" / "lib"
    lib = os.environ.get("TRACY_CLIENT", str(cached))
    source = str(BUILD.parents[1] / "tests" / "workloads" / f"{name}.c")
    flags = ["-pthread", f"-L{lib}", "-lTracyClient", f"-Wl,-rpath,{lib}"]
    subprocess.run(["cc", "-O2", "-o", name, source, *flags], check=True)


def record(zones: int, *options: str) -> Cost:
    """The client is started beside it, so that only the recorder is measured."""
    shutil.rmtree(".tracy", ignore_errors=True)
    with subprocess.Popen(["./zones", str(zones), "return"], stdout=subprocess.DEVNULL):
        return measure(options or [RUN, "--attach", "--quiet", "--no-convert"])


def recording() -> str:
    return str(next(Path(".tracy").glob("*.tracyrec")))


def median(costs: list[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.wall)[len(costs) // 2]


def check_recording() -> list[bool]:
    print(f"recording {ZONES:,} zones")
    tool = (TOOL, "-f", "-o", "direct.tracy") if TOOL else None
    pairs = [(tool and record(ZONES, *tool), record(ZONES)) for _ in range(ROUNDS)]
    ours = median([cost for _, cost in pairs])
    size = os.path.getsize(recording()) / 1e6
    verdicts = [verdict(f"{ours}, into {size:.0f} MB (under 8 MB)", ours.peak < 8e6)]
    converts = median([measure([RUN, "--convert", recording(), "-o", "ours.tracy"]) for _ in range(ROUNDS)])
    size = os.path.getsize("ours.tracy") / 1e6
    verdicts.append(verdict(f"to .tracy: {converts}, into {size:.0f} MB (under 64 MB)", converts.peak < 64e6))
    if not tool:
        print("  TRACY_CAPTURE is not set, so there is no peer")
        return verdicts
    peer = median([cost for cost, _ in pairs if cost])
    print(f"  tracy-capture: {peer}")
    both = ours.cpu + converts.cpu
    return verdicts + [
        verdict(f"with the conversion, {both / peer.cpu:.2f} of its CPU time (1)", both < peer.cpu),
        verdict(f"{ours.cpu / peer.cpu:.2f} of its CPU time (0.25)", ours.cpu <= peer.cpu / 4),
        verdict(f"{ours.wall / peer.wall:.2f} of its wall time (0.5)", ours.wall <= peer.wall / 2),
    ]


def check_reading() -> list[bool]:
    print("reading that, beside a tenth of it (no more memory)")
    uses = {"report": ["--report"], "convert": ["-o", "-", "--convert"]}
    long = {name: measure([RUN, *words, recording()]) for name, words in uses.items()}
    record(ZONES // 10)
    short = {name: measure([RUN, *words, recording()]) for name, words in uses.items()}
    return [
        verdict(f"{name}: {long[name]}; {short[name]}", long[name].peak < 1.1 * short[name].peak)
        for name in uses
    ]


def check_ending() -> list[bool]:
    print("a short run, from the program's exit to ours (30 ms)")
    lags = []
    for _ in range(20):
        command = [RUN, "--backend", "builtin", "sh", "-c", "./zones 1000 return >said; echo"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            assert run.stdout
            run.stdout.readline()
            start = time.perf_counter()
            run.wait()
        lags.append((time.perf_counter() - start) * 1000)
    lag = statistics.median(lags)
    return [verdict(f"{lag:.1f} ms", lag <= 30)]


def check_all() -> list[bool]:
    build_client("zones")
    return check_recording() + check_reading() + check_ending()


def run_isolated(check: Callable[[], list[bool]]) -> int:
    if sys.argv[1:] != ["alone"]:
        # A client broadcasts, so it gets no network but loopback.
        script = 'ip link set lo up && exec "$@" alone'
        os.execvp("unshare", ["unshare", "-rn", "sh", "-c", script, "-", sys.executable, "-B", *sys.argv])
    for name in ("NO_EXIT", "NO_SYS_TRACE", "NO_INVARIANT_CHECK"):
        os.environ[f"TRACY_{name}"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        return not all(check())


if __name__ == "__main__":
    sys.exit(run_isolated(check_all))
