"""Fork three generations of children again and again, until there is a file called stop.

The idle children make attaching slow, so that whole generations are forked meanwhile.
"""

import os
import time

IDLE_CHILDREN = 20


def fork_tree(depth: int) -> None:
    if os.fork():
        return
    for _ in range(3 if depth else 0):
        time.sleep(0.01)
        fork_tree(depth - 1)
    time.sleep(0.02)
    os._exit(0)


def main() -> None:
    for _ in range(IDLE_CHILDREN):
        if not os.fork():
            while not os.path.exists("stop"):
                time.sleep(0.05)
            os._exit(0)
    fork_tree(2)
    print("ready", flush=True)
    while not os.path.exists("stop"):
        time.sleep(0.02)
        fork_tree(2)


if __name__ == "__main__":
    main()
