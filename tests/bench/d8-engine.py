"""What d8-perf's engine backend costs a program, beside node --cpu-prof."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, applet, verdict

PAIRS = int(os.environ.get("PAIRS", "15"))
COMPILE = BUILD.parents[1] / "tests" / "workloads" / "compile.js"
TYPESCRIPT = Path(os.environ["PROFBOX_CACHE"]) / "typescript"

# The program's last act is to say how long it has run, and on how much processor time.
STAMP = """process.on('exit', () => {
  const {user, system} = process.cpuUsage();
  require('fs').writeFileSync('end', `${performance.now() / 1e3} ${(user + system) / 1e6}`);
});"""

PROGRAMS = {
    "a loop": ["-e", "let sum = 0; for (let i = 0; i < 5e8; i++) sum = (sum + i) % 1000003;"],
    "TypeScript's compiler": [str(COMPILE), str(TYPESCRIPT), "1"],
}
OURS = [applet("d8-perf"), "--backend", "engine", "--skip-pprof", "--perf-data-dir", "out", "node"]
PEER = ["node", "--cpu-prof", "--cpu-prof-dir=out"]


def time_program(profiler: list[str], program: list[str]) -> list[float]:
    subprocess.run([*profiler, "--require", "./stamp.js", *program], capture_output=True, check=True)
    shutil.rmtree("out")
    return [float(word) for word in Path("end").read_text().split()]


def check_cost(name: str, program: list[str]) -> bool:
    """The runs of a pair are adjacent and alternate in order, which cancels the machine's drift."""
    elapsed, processor = [], []
    for pair in range(PAIRS):
        if pair % 2:
            peer, ours = time_program(PEER, program), time_program(OURS, program)
        else:
            ours, peer = time_program(OURS, program), time_program(PEER, program)
        elapsed.append(ours[0] / peer[0])
        processor.append(ours[1] / peer[1])
    low, median, high = statistics.quantiles(elapsed)
    return verdict(
        f"{name}: {median:.2f} times as long, quartiles {low:.2f} and {high:.2f};"
        f" {statistics.median(processor):.2f} times the processor time (lower quartile at most 1)",
        low <= 1,
    )


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("stamp.js").write_text(STAMP)
        print(f"d8-perf --backend engine beside node --cpu-prof, the median of {PAIRS} pairs")
        return not all([check_cost(name, program) for name, program in PROGRAMS.items()])


if __name__ == "__main__":
    sys.exit(main())
