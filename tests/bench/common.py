"""What the benchmarks share."""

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
