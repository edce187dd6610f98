"""The report on large Tracy recordings, and the false alarms of its comparison."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from common import measure, verdict
from tracy import RUN, ZONES, build_client, run_isolated

ALLOCATIONS = 10_000_000
COMPARISONS = 20


def record(folder: str, *words: str) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    options = ["--backend", "builtin", "--no-convert", "--output-dir", folder]
    subprocess.run([RUN, *options, *words], check=True, capture_output=True)


def result(key: str) -> dict[str, object]:
    value: dict[str, object] = json.loads(Path("j").read_text())[key]
    return value


def check_zones() -> list[bool]:
    print(f"the report on {ZONES:,} zones (2 s)")
    record("r", "./zones", str(ZONES), "return")
    plain = min((measure([RUN, "--report", "r"]) for _ in range(3)), key=lambda cost: cost.wall)
    record("r", "./game", "5000", "0", str(ZONES // 5000))
    print(f"  with slow frames and leaks, which take a second pass: {measure([RUN, '--report', 'r'])}")
    return [verdict(str(plain), plain.wall < 2)]


def check_allocations() -> list[bool]:
    print(f"the report on {ALLOCATIONS:,} live allocations (520 MB)")
    record("r", "./zones", str(ALLOCATIONS), "leak")
    cost = measure([RUN, "--report", "r", "--json", "j"])
    memory = result("report")["memory"]
    assert isinstance(memory, dict) and memory["leaked_bytes"] == 16 * ALLOCATIONS
    return [verdict(str(cost), cost.peak < 520e6)]


def check_false_alarms() -> list[bool]:
    print(f"{COMPARISONS} comparisons of a game with itself, 5 runs a side (at most 1 change)")
    changed = 0
    for _ in range(COMPARISONS):
        record("old", "--runs", "5", "./game")
        record("new", "--runs", "5", "--baseline", "old", "--json", "j", "./game")
        text = json.dumps(result("comparison"))
        assert '"same"' in text or '"slower"' in text
        changed += '"slower"' in text or '"faster"' in text
    return [verdict(f"{changed} reported a change", changed <= 1)]


def check_all() -> list[bool]:
    build_client("zones")
    build_client("game")
    return check_zones() + check_allocations() + check_false_alarms()


if __name__ == "__main__":
    sys.exit(run_isolated(check_all))
