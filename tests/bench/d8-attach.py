"""How soon d8-perf --pid has its first sample of a node that was started with no flags."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import BUILD, applet, verdict

ROUNDS = 11
WORKLOAD = BUILD.parents[1] / "tests" / "workloads" / "attach.js"


def seconds_to_first_sample(pid: int) -> float:
    """V8 stamps its samples with the monotonic clock, in microseconds."""
    with tempfile.TemporaryDirectory() as folder:
        command = [applet("d8-perf"), "--pid", str(pid), "--timeout", "0.3", "--quiet"]
        start = time.monotonic()
        subprocess.run([*command, "--perf-data-dir", folder], capture_output=True, check=True)
        profile = json.loads(next(Path(folder).glob("*.inspector")).read_text().splitlines()[2])
        return float(profile["startTime"] + profile["timeDeltas"][0]) / 1e6 - start


def check(program: str) -> bool:
    with subprocess.Popen(
        ["node", str(WORKLOAD), program], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as node:
        try:
            assert node.stdout and node.stdout.readline()
            time.sleep(0.5)
            times = [seconds_to_first_sample(node.pid) for _ in range(ROUNDS)]
        finally:
            node.kill()
    median = statistics.median(times)
    return verdict(
        f"{program}: {median * 1000:.0f} ms, and {max(times) * 1000:.0f} ms at worst (within 300)",
        median <= 0.3,
    )


def main() -> int:
    # The inspector is to open its port in a private network.
    if sys.argv[1:] != ["isolated"]:
        script = 'ip link set lo up && exec "$@" isolated'
        os.execvp("unshare", ["unshare", "-rn", "sh", "-c", script, "sh", sys.executable, "-B", __file__])
    print(f"d8-perf --pid, from its start to the first sample that it keeps, the median of {ROUNDS}")
    return not all([check("busy"), check("stuck")])


if __name__ == "__main__":
    sys.exit(main())
