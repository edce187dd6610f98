"""Loads for tests/bench/gil.py.  For each line of input, time the one it names."""

import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Callable

PAIRS = 50000
POOL = ThreadPoolExecutor(4)


def in_threads(*targets: Callable[[], None]) -> None:
    threads = [threading.Thread(target=target) for target in targets]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def compute(steps: int) -> int:
    total = 0
    for i in range(steps):
        total += i % 7
    return total


def cpu() -> None:
    """On threads that are already there, as a long job's are."""
    list(POOL.map(compute, [250000] * 4))


def pairs() -> None:
    """Each call drops the GIL and takes it again, and does little else."""
    for _ in range(PAIRS):
        os.access("", 0)


def bounce(source: int, sink: int) -> Callable[[], None]:
    def run() -> None:
        for _ in range(5000):
            os.write(sink, b"x")
            os.read(source, 1)

    return run


def pipes() -> None:
    ends = [os.pipe() for _ in range(4)]
    in_threads(*(bounce(ends[i][0], ends[i ^ 1][1]) for i in range(4)))
    for pipe in ends:
        os.close(pipe[0])
        os.close(pipe[1])


for line in sys.stdin:
    wall, processor = time.perf_counter(), time.process_time()
    {"cpu": cpu, "pairs": pairs, "pipes": pipes}[line.strip()]()
    print(time.perf_counter() - wall, time.process_time() - processor, flush=True)
