"""Write a made-up recording of gil-trace: gil-recording.py FUNCTION SECONDS >FILE

One thread holds the GIL in that function for that long, and another waits.
"""

import os
import sys

TAKE, DROP, WAIT, HOLDER_STACK = 0, 1, 3, 5
FIRST_GIL, PROCESS_START, PROCESS_END = 8, 12, 14
SLOT, STRING, FUNCTION, STACK, END = 16, 17, 18, 19, 23
HOLDER, WAITER = 0, 1


def write(*values: int | str) -> None:
    for value in values:
        text = os.fsencode(value) if isinstance(value, str) else b""
        number = len(text) if isinstance(value, str) else value
        while number > 127:
            sys.stdout.buffer.write(bytes([number & 127 | 128]))
            number >>= 7
        sys.stdout.buffer.write(bytes([number]) + text)


def record(kind: int, slot: int, *values: int | str) -> None:
    write(slot << 3 | min(kind, 7), *([kind - 7] if kind >= 7 else []), *values)


def later(microseconds: int) -> int:
    return 2 * microseconds


held = int(sys.argv[2]) * 1_000_000
sys.stdout.buffer.write(b"GILREC")
write(1, 1_700_000_000_000_000, 0, 0, "uprobe", "host")
record(SLOT, HOLDER, 100, 100, 0)
record(SLOT, WAITER, 100, 101, 0)
record(STRING, 0, sys.argv[1])
record(STRING, 0, "app.py")
record(FUNCTION, 0, 1, 2, 10)
record(STACK, 0, 0, 1, 11)
record(PROCESS_START, HOLDER, later(0), 12, 0, 0, 0, 0, 0, 0, "python3")
record(FIRST_GIL, HOLDER)
record(TAKE, HOLDER, later(1))
record(HOLDER_STACK, HOLDER, later(1), 3)
record(WAIT, WAITER, later(1))
record(DROP, HOLDER, later(held))
record(TAKE, WAITER, later(0))
record(DROP, WAITER, later(1))
record(PROCESS_END, HOLDER, later(1), 5, 0, 1, 0)
record(END, 0, 1000 * (held + 5), 0, 0, "exit")
