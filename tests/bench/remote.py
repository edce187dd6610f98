"""What --on adds to a real OpenSSH on loopback."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import BUILD, applet, measure, verdict

HOST = "root@127.0.0.1"
ON = [applet("profbox"), "--on", f"ssh:{HOST}"]
PAIRS = 21
TRANSFERS = 5
MEGABYTES = 500


def gather(script: str) -> list[str]:
    options = "--name w --results out --alias a --settle 0 --kmsg /dev/null".split()
    return [*ON, "utrace-gather", "gather", *options, "sh", "-c", script]


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    with open("output", "wb") as output:
        subprocess.run(command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def seconds_to_sync(path: str) -> float:
    start = time.perf_counter()
    with open(path, "rb") as file:
        os.fdatasync(file)
    return time.perf_counter() - start


def connections() -> int:
    return os.path.getsize("server/connections")


def check_second_run() -> list[bool]:
    print(f"a second run of a one-line workload, beside ssh HOST true, the median of {PAIRS} pairs")
    command = gather("echo 0,0,0,start_x, >$MESA_GPU_TRACEFILE")
    seconds(command)
    before = connections()
    pairs = [(seconds(command), seconds(["ssh", HOST, "true"])) for _ in range(PAIRS)]
    added = statistics.median(ours - bare for ours, bare in pairs) * 1000
    bare = statistics.median(bare for _, bare in pairs) * 1000
    more = (connections() - before) / PAIRS - 2
    return [
        verdict(f"{added:.0f} ms more than {bare:.0f} ms (at most 100)", added <= 100),
        verdict(f"{more:.0f} more connections (at most 1)", more <= 1),
    ]


def bring_back(name: str) -> tuple[float, int]:
    """The workload's log is a link to the file, so that the run itself takes no time."""
    shutil.rmtree("out", ignore_errors=True)
    link = f"ln -f {name} $(echo .cache/*/*/files$0/out/w)/w_a_0.log.part"
    cost = measure([*gather(f"echo 0,0,0,start_x, >$MESA_GPU_TRACEFILE; {link}"), os.getcwd()])
    assert os.path.getsize("out/w/w_a_0.log") == os.path.getsize(f"server/home/{name}")
    return cost.wall, cost.peak


def check_transfer() -> list[bool]:
    print(f"{MEGABYTES} MB of results, beside ssh HOST cat into a file, the median of {TRANSFERS} pairs")
    for name, count in (("large", MEGABYTES), ("small", MEGABYTES // 10)):
        with open(f"server/home/{name}", "wb") as file:
            file.writelines(os.urandom(1_000_000) for _ in range(count))
    ratios, peers, syncs, peak = [], [], [], 0
    for _ in range(TRANSFERS):
        os.sync()
        wall, peak = bring_back("large")
        peers.append(seconds(["ssh", HOST, "cat large"]))
        syncs.append(seconds_to_sync("output"))
        os.unlink("output")
        ratios.append(wall / peers[-1])
    ratio, small = statistics.median(ratios), bring_back("small")[1]
    print(f"  ours is on the disk by then; the peer's file takes {statistics.median(syncs):.2f} s more to get there")
    return [
        verdict(f"{ratio:.2f} times its {statistics.median(peers):.2f} s (at most 1.2)", ratio <= 1.2),
        verdict(f"{peak / 1e6:.1f} MB, and {small / 1e6:.1f} MB for a tenth (no growth)", peak < 1.1 * small),
    ]


def main() -> int:
    if sys.argv[1:] != ["alone"]:
        script = 'ip link set lo up && exec "$@" alone'
        os.execvp("unshare", ["unshare", "-nm", "sh", "-c", script, "-", sys.executable, "-B", *sys.argv])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["PATH"] = f"{folder}/server/bin:{os.environ['PATH']}"
        server = [str(BUILD.parents[1] / "tests/support/ssh-server"), "server", "openssh"]
        with Path("log").open("w") as log, subprocess.Popen(server, stderr=log) as sshd:
            try:
                wait = "socat -u /dev/null TCP:127.0.0.1:22,retry=600,interval=0.05"
                subprocess.run(wait.split(), check=True)
                return not all(check_second_run() + check_transfer())
            finally:
                sshd.terminate()
                subprocess.run(["umount", "/etc/passwd"], check=True)


if __name__ == "__main__":
    sys.exit(main())
