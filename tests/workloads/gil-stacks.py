"""Programs with a known line to blame. The first argument names the one to run.

Tests find a line's number by the comment at its end.
"""

import asyncio
import json
import os
import sys
import threading
import time
from typing import Callable, Iterator, List

DOCUMENT = json.dumps([{"key": [1.5] * 20}] * 5000)
stopping = threading.Event()


def leaf() -> None:
    sum(range(50000))  # leaf


def often() -> None:
    for _ in range(3):
        leaf()  # often


def seldom() -> None:
    leaf()  # seldom


def doze() -> None:
    while not stopping.is_set():
        time.sleep(0.001)  # victim


def repeat(work: Callable[[], object], seconds: float) -> None:
    """The duration is processor time, so that a busy machine gives as many samples."""
    victim = threading.Thread(target=doze)
    victim.start()
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        work()
    stopping.set()
    victim.join()


def three_to_one(seconds: float) -> None:
    """Prints the true percentage of `often`, which on a busy machine is not quite 75."""
    spent = {often: 0.0, seldom: 0.0}

    def both() -> None:
        for caller in spent:
            start = time.perf_counter()
            caller()
            spent[caller] += time.perf_counter() - start

    repeat(both, seconds)
    print(100 * spent[often] / sum(spent.values()))


def parse() -> None:
    json.loads(DOCUMENT)  # parse


def parses(seconds: float) -> None:
    repeat(parse, seconds)


def contends(seconds: float) -> None:
    def spin() -> None:
        while time.monotonic() < end:
            often()

    end = time.monotonic() + seconds
    for _ in range(4):
        threading.Thread(target=spin).start()


def idles(seconds: float) -> None:
    time.sleep(seconds)


def yields(seconds: float) -> None:
    """Frames come and go much faster than a stack can be read."""

    def numbers(depth: int) -> Iterator[int]:
        yield from numbers(depth - 1) if depth else map(lambda n: n, range(3))

    repeat(lambda: sum(numbers(4)), seconds)


def recurses(seconds: float) -> None:
    def descend(depth: int) -> None:
        return descend(depth - 1) if depth else repeat(leaf, seconds)

    descend(800)


def starves_loop(seconds: float) -> None:
    async def serve() -> None:
        thread = threading.Thread(target=parses, args=(seconds,))
        thread.start()
        while thread.is_alive():
            await asyncio.sleep(0.001)

    asyncio.run(serve())


def one_rank_lags(seconds: float) -> None:
    if os.environ["OMPI_COMM_WORLD_RANK"] == "2":
        parses(seconds)
    else:
        idles(seconds)


def application(environ: object, start_response: Callable[[str, List[str]], object]) -> List[bytes]:
    """For gunicorn."""
    time.sleep(0.002)
    parse()
    start_response("200 OK", [])
    return [b"done"]


if __name__ == "__main__":
    globals()[sys.argv[1]](float(sys.argv[2]))
