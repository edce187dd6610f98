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
        verdict(f"{ours.cpu / peer.cpu:.2f} of its CPU time (0.2)", ours.cpu <= peer.cpu / 5),
        verdict(f"{ours.wall / peer.wall:.2f} of its wall time (0.5)", ours.wall <= peer.wall / 2),
    ]


def read_in_every_way() -> dict[str, tuple[Cost, int]]:
    """The cost and the output's size of the report and of each conversion."""
    costs: dict[str, list[Cost]] = {name: [] for name in ("report", ".json", ".pftrace", ".tracy")}
    sizes = {}
    for _ in range(ROUNDS):
        for name, found in costs.items():
            output = Path("out" + name)
            words = ["--json", str(output), "--report"] if name == "report" else ["-o", str(output), "--convert"]
            found.append(measure([RUN, *words, recording()]))
            sizes[name] = output.stat().st_size
            output.unlink()
    return {name: (median(costs[name]), sizes[name]) for name in costs}


def check_reading() -> list[bool]:
    long = read_in_every_way()
    (ours, size), (peer, peer_size) = long[".pftrace"], long[".json"]
    print(f"that as a .pftrace of {size / 1e6:.0f} MB, beside {peer_size / 1e6:.0f} MB of JSON")
    verdicts = [
        verdict(f"{ours.wall / peer.wall:.2f} of its time (0.33)", ours.wall <= peer.wall / 3),
        verdict(f"{size / peer_size:.2f} of its size (0.33)", size <= peer_size / 3),
    ]
    print("reading that, beside a tenth of it (at most 12 times the CPU time, and 1 MB more memory)")
    record(ZONES // 10)
    for name, (short, _) in read_in_every_way().items():
        cost = long[name][0]
        is_linear = cost.cpu <= 12 * short.cpu and cost.peak <= short.peak + 1e6
        growth = f"{cost.cpu / short.cpu:.1f} times, {cost.user / short.user:.1f} outside the kernel"
        verdicts.append(verdict(f"{name}: {growth}; {cost}; {short}", is_linear))
    return verdicts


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
