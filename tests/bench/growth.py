"""Reports and conversions on an input and on ten times as much.

Those of perf.data, of plain Tracy zones and of GPU timings are in d8.py, tracy.py and compare.py.
"""

import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from common import BUILD, Cost, applet, measure, verdict
from tracy import RUN, build_client, run_isolated

ROUNDS = 3
TOLERANCE = 1.2
WORKLOADS = BUILD.parents[1] / "tests" / "workloads"
TYPESCRIPT = Path(os.environ["PROFBOX_CACHE"]) / "typescript"
D8, GIL = applet("d8-perf"), applet("gil-trace")
GRAPHS = "--html out/h --folded out/f --json out/j --markdown out/m".split()


def run(*command: str, text: str = "") -> None:
    subprocess.run(command, input=text.encode(), capture_output=True, check=True)


def draw_stacks(scale: int) -> list[tuple[int, ...]]:
    """Stacks of function numbers. There are more stacks and more functions at a larger scale."""
    draw = random.Random(1)
    stacks: list[tuple[int, ...]] = [(0,)]
    while len(stacks) < 20_000 * scale:
        stacks.append((*draw.choice(stacks)[:40], draw.randrange(2000 * scale)))
    return stacks


def make_folded(scale: int) -> str:
    lines = (";".join(f"f{n} /app/{n % 50}.js:{n}" for n in stack) + " 5\n" for stack in draw_stacks(scale))
    Path("in/a.folded").write_text("".join(lines))
    return "in/a.folded"


def make_cpuprofile(scale: int) -> str:
    ids: dict[tuple[int, ...], int] = {}
    nodes: list[dict[str, object]] = []
    for stack in draw_stacks(scale):
        if ids.setdefault(stack, len(nodes) + 1) > len(nodes):
            n = stack[-1]
            frame = {"functionName": f"f{n}", "url": f"file:///app/{n % 50}.js", "lineNumber": n, "columnNumber": 0}
            nodes.append({"id": ids[stack], "callFrame": frame, **({"parent": ids[stack[:-1]]} if stack[1:] else {})})
    samples = random.Random(1).choices(range(2, len(nodes) + 1), k=110_000 * scale)
    times = {"startTime": 0, "endTime": 500 * len(samples), "timeDeltas": [500] * len(samples)}
    Path("in/a.cpuprofile").write_text(json.dumps({"nodes": nodes, "samples": samples, **times}))
    return "in/a.cpuprofile"


def make_ticks(scale: int) -> str:
    work = [str(WORKLOADS / "compile.js"), str(TYPESCRIPT), "1", str(5 * scale)]
    run(D8, "--backend", "engine", "--skip-pprof", "--perf-data-dir", "in", "node", *work)
    return "in"


def make_gilrec(scale: int) -> str:
    load = ["/usr/bin/python3", str(WORKLOADS / "gil-load.py")]
    run(GIL, "--no-timeline", "--record", "in/a.gilrec", *load, text="pipes\n" * 2 * scale)
    return "in/a.gilrec"


def make_game(scale: int) -> str:
    run(RUN, "--backend", "builtin", "--no-convert", "--output-dir", "in", "./game", str(1000 * scale), "0", "1000")
    return str(next(Path("in").glob("*.tracyrec")))


# The word INPUT stands for the input's path.
COMPARISON = ["--report", "INPUT", "--baseline", "INPUT", *GRAPHS]
D8_COMPARISON = {"comparison": [D8, "--perf-data-dir", "out", *COMPARISON]}
INPUTS: dict[str, tuple[Callable[[int], str], dict[str, list[str]]]] = {
    "folded stacks": (make_folded, D8_COMPARISON),
    ".cpuprofile": (make_cpuprofile, D8_COMPARISON),
    "V8's log": (make_ticks, D8_COMPARISON),
    ".gilrec": (
        make_gilrec,
        {
            "comparison": [GIL, *COMPARISON],
            "to .json": [GIL, "--report", "INPUT", "-o", "out/t.json"],
            "to .pftrace": [GIL, "--report", "INPUT", "-o", "out/t.pftrace"],
        },
    ),
    "a game's .tracyrec": (
        make_game,
        {
            "comparison": [RUN, *COMPARISON, "--csv", "out/c"],
            "to .tracy": [RUN, "--convert", "INPUT", "-o", "out/t.tracy"],
            "to .pftrace": [RUN, "--convert", "INPUT", "-o", "out/t.pftrace"],
        },
    ),
}


def empty(folder: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    os.mkdir(folder)


def least_cost(command: list[str], path: str) -> Cost:
    costs = []
    for _ in range(ROUNDS):
        empty("out")
        costs.append(measure([path if word == "INPUT" else word for word in command]))
    return min(costs, key=lambda cost: cost.cpu)


def check_growth(name: str) -> list[bool]:
    make, commands = INPUTS[name]
    costs, sizes = [], []
    for scale in (1, 10):
        empty("in")
        path = make(scale)
        sizes.append(sum(file.stat().st_size for file in Path("in").rglob("*")))
        costs.append([least_cost(command, path) for command in commands.values()])
    growth, verdicts = sizes[1] / sizes[0], []
    print(f"{name}, {sizes[1] / 1e6:.0f} MB and {growth:.1f} times as large (at most {TOLERANCE * growth:.1f} times the cost)")
    for job, small, large in zip(commands, *costs):
        time, memory = large.cpu / small.cpu, large.peak / small.peak
        text = f"{job}: {time:.1f} times the CPU time and {memory:.1f} times the memory; {large}"
        verdicts.append(verdict(text, max(time, memory) <= TOLERANCE * growth))
    return verdicts


def check_all() -> list[bool]:
    build_client("game")
    return [met for name in INPUTS for met in check_growth(name)]


if __name__ == "__main__":
    sys.exit(run_isolated(check_all))
