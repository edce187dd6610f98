"""The profile viewer in headless Chromium, on a million samples."""

import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import BUILD, verdict

TIMINGS = BUILD.parents[1] / "tests" / "lib" / "viewer" / "timings.js"


def main() -> int:
    print("the viewer on a million samples of 50,000 stacks, medians of five")
    with tempfile.TemporaryDirectory() as folder:
        output = subprocess.check_output(["node", TIMINGS], cwd=folder)
        size = Path(folder, "large.html").stat().st_size / 1e6
    times: dict[str, list[float]] = json.loads(output)
    met = [verdict(f"{size:.1f} MB (under 15)", size < 15)]
    for name, rounds in times.items():
        ms, limit = statistics.median(rounds), 2000 if name == "open" else 100
        met.append(verdict(f"{name}: {ms:.0f} ms (under {limit})", ms < limit))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
