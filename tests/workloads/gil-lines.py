"""Compare the decoder of line tables, in the library that is named, with this Python's.

Prints the number of lines on which they disagree, and whether many were compared.
"""

import argparse
import ctypes
import dis
import sys
from pathlib import Path
from types import CodeType
from typing import Iterator


class Table(ctypes.Structure):
    _fields_ = [
        ("minor", ctypes.c_int),
        ("first_line", ctypes.c_int32),
        ("bytes", ctypes.c_char_p),
        ("size", ctypes.c_size_t),
    ]


def agreements(code: CodeType) -> Iterator[bool]:
    data = getattr(code, "co_linetable" if sys.version_info >= (3, 10) else "co_lnotab")
    table = ctypes.byref(Table(sys.version_info[1], code.co_firstlineno, data, len(data)))
    for offset, line in dis.findlinestarts(code):
        if line:
            yield bool(find(table, ctypes.c_int64(offset // 2)) == line)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from agreements(inner)


find = ctypes.CDLL(sys.argv[1]).lines_find
long_jumps = "while a:\n" + "\n" * 5000 + " b = [" + "c, " * 500 + "]\n"
results = list(agreements(compile(long_jumps + Path(argparse.__file__).read_text("utf-8"), "", "exec")))
print(results.count(False), len(results) > 1000)
