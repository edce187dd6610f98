"""Python programs to trace.  The first argument chooses one."""

import json
import os
import subprocess
import sys
import threading
import time
from typing import Callable, Dict, List


def run_threads(count: int, target: Callable[[], None]) -> None:
    threads = [threading.Thread(target=target, name=f"worker-{i}") for i in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def spin(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        sum(range(200))


def own_tid() -> int:
    """As /proc has it, which in a container may be the host's."""
    return int(os.readlink("/proc/thread-self").split("/")[-1])


def witness() -> None:
    """Note times at which this thread was running bytecode, and so held the GIL."""
    tid, stamps = own_tid(), []
    for step in range(300):
        spin(0.0003)
        stamps.append(time.time_ns() // 1000)
        if step % 50 == 25:
            time.sleep(0.001)
    with open(f"truth-{tid}.json", "w") as file:
        json.dump({"tid": tid, "name": threading.current_thread().name, "stamps": stamps}, file)
    time.sleep(0.2)  # A name is read from outside, while its thread lives.


def truth() -> None:
    """Six witnesses: two early, a late one, two in a fork, and a spawned one."""
    time.sleep(0.3)  # Breakpoints are set while a new Python is already running.
    go = threading.Event()

    def early_witness() -> None:
        go.wait()
        witness()

    early = [threading.Thread(target=early_witness, name=f"early-{i}") for i in (0, 1)]
    for thread in early:
        thread.start()
    print("ready", flush=True)
    while "wait" in sys.argv and not os.path.exists("go"):
        time.sleep(0.005)
    go.set()
    late = threading.Thread(target=witness, name="laté")
    late.start()
    for thread in early + [late]:
        thread.join()

    # A sibling that exits first must not take the other's probes with it.
    children = []
    for brief in (False, True):
        children.append(os.fork())
        if not children[-1]:
            if not brief:
                time.sleep(0.05)
                run_threads(2, witness)
            os._exit(0)
    for child in children:
        os.waitpid(child, 0)
    subprocess.run([sys.executable, __file__, "spawned"], check=True)


def spawned() -> None:
    time.sleep(0.3)
    witness()


def lingers() -> None:
    """Spawn a witness that shares our memory for a while before its exec."""
    os.mkfifo("gate")
    opener = subprocess.Popen("sleep 0.5; : >gate", shell=True)
    wait = [(os.POSIX_SPAWN_OPEN, 0, "gate", os.O_RDONLY, 0)]
    argv = [sys.executable, __file__, "spawned"]
    os.waitpid(os.posix_spawn(argv[0], argv, os.environ, file_actions=wait), 0)
    opener.wait()


def hog(usleep: Callable[[int], int]) -> None:
    """Keep the GIL for 500 ms, in a C call, and print the most that the hold can have lasted."""
    start = time.monotonic()
    os.stat(".")  # This call drops the GIL, so the hold starts here.
    usleep(500000)
    os.stat(".")
    os.write(1, b"%f\n" % (time.monotonic() - start))


def planted() -> None:
    import ctypes

    usleep = ctypes.PyDLL(None).usleep
    started, done = threading.Barrier(3), threading.Event()

    def victim() -> None:
        started.wait()
        while not done.is_set():
            time.sleep(0.001)

    victims = [threading.Thread(target=victim, name=f"worker-{i}") for i in (0, 1)]
    for thread in victims:
        thread.start()
    started.wait()
    time.sleep(0.1)
    hog(usleep)
    time.sleep(0.3)  # A name is read from outside, while its thread lives.
    done.set()


def stuck() -> None:
    import ctypes

    libc = ctypes.PyDLL(None)
    libc.write(1, b"ready\n", 6)
    libc.pause()


def blocks() -> None:
    """Until stopped: a thread that keeps the GIL, and one that waits for it."""
    threading.Thread(target=spin, args=(1e9,), daemon=True).start()
    stuck()


def parse() -> None:
    for _ in range(60):
        json.loads(json.dumps([{"key": i} for i in range(3000)]))


def contended() -> None:
    parser = threading.Thread(target=parse, name="parser")
    parser.start()
    run_threads(2, lambda: spin(0.8))
    parser.join()


def rivals() -> None:
    """Until stopped: two threads that both compute."""
    threading.Thread(target=spin, args=(1e9,), daemon=True).start()
    print("ready", flush=True)
    spin(1e9)


def lopsided() -> None:
    """Until stopped: one thread that computes, and one that mostly sleeps."""
    threading.Thread(target=spin, args=(1e9,), name="busy", daemon=True).start()
    print("ready", flush=True)
    while True:
        time.sleep(0.05)


def starves() -> None:
    """Until stopped: a thread that computes, and one that wants the GIL after each call."""
    threading.Thread(target=spin, args=(1e9,), name="busy", daemon=True).start()
    print("ready", flush=True)
    while True:
        time.sleep(0.0001)


def hurries() -> None:
    """Drop and take a GIL that nobody else wants, as often as possible."""
    end = time.monotonic() + 2
    while time.monotonic() < end:
        os.access("", 0)


def service() -> None:
    """Until stopped: a master, and two forked workers with a pool of four threads."""
    from concurrent.futures import ThreadPoolExecutor

    for _ in range(2):
        reader, writer = os.pipe()
        if not os.fork():
            pool = ThreadPoolExecutor(4, "a pool whose name is longer than any column of the report is wide")
            for _ in range(4):
                pool.submit(spin, 1e9)
            os.write(writer, b"x")
            time.sleep(1e6)
        os.read(reader, 1)
    print("ready", flush=True)
    time.sleep(1e6)


def requests() -> None:
    """A thread for each of 85 requests."""
    done = threading.Event()
    for _ in range(85):
        threading.Thread(target=done.wait).start()
    time.sleep(1)
    done.set()


def forks() -> None:
    """Fork and start threads until there is a file called stop."""
    print("ready", flush=True)
    while not os.path.exists("stop"):
        run_threads(3, lambda: None)
        if not os.fork():
            os._exit(0)
        os.wait()


def rushes() -> None:
    """Take and drop the GIL more often than any ring can record, and then slowly."""
    print("ready", flush=True)
    while not os.path.exists("go"):
        time.sleep(0.005)
    for _ in range(300000):
        os.path.exists("/")
    print("rushed", flush=True)
    while not os.path.exists("stop"):
        time.sleep(0.005)


def floods() -> None:
    """Map code until the ring of this processor is full of the records."""
    import mmap

    for _ in range(100000):
        mmap.mmap(-1, 4096, prot=mmap.PROT_READ | mmap.PROT_EXEC).close()


def interpreters() -> None:
    from concurrent.futures import InterpreterPoolExecutor  # type: ignore[attr-defined]

    work = "import time\nend = time.time() + 0.5\nwhile time.time() < end: time.sleep(0.001)"
    with InterpreterPoolExecutor(2) as pool:
        list(pool.map(exec, [work] * 2))


PROGRAMS: List[Callable[[], None]] = [
    truth, spawned, lingers, planted, stuck, contended, lopsided, forks, rushes, floods,
    rivals, interpreters, service, requests, starves, hurries, blocks,
]
BY_NAME: Dict[str, Callable[[], None]] = {program.__name__: program for program in PROGRAMS}

if __name__ == "__main__":
    BY_NAME[sys.argv[1]]()
