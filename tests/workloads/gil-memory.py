"""Write seeds for the python-memory fuzz target into the folder that is named.

Each is a header, as tests/fuzz/gil.c describes, and a small address space with
a GIL, its holder's frame, and sys.modules down to the name of one thread.
"""

import struct
import sys
from pathlib import Path

MEMORY_START = 0x10000
FIRST_MINOR = 7
CODE, STR, DICT, MODULE = b"CSDM"

# The fields of struct layout. The objects below are built to match.
LAYOUT = struct.pack("<2I13HBb", 0, 64, 0, 8, 0, 8, 16, 24, 32, 16, 24, 32, 32, 8, 0, 2, -1)
LAYOUT += struct.pack("<7H2x", 16, 24, 40, 48, 16, 0, 0)


class Memory:
    def __init__(self, minor: int) -> None:
        self.minor = minor
        self.data = bytearray(64)  # _PyRuntime, which is filled in last

    def add(self, *words: int, tail: bytes = b"") -> int:
        address = MEMORY_START + len(self.data)
        self.data += struct.pack(f"<{len(words)}Q", *words) + tail + bytes(-len(tail) % 8)
        return address

    def string(self, text: str) -> int:
        compact, width = 8, 2
        return self.add(1, STR, len(text), (compact | width) << 2, tail=text.encode("utf-16-le"))

    def dictionary(self, items: dict[int, int]) -> int:
        if self.minor < 11:
            keys = self.add(1, 8, 0, 0, len(items), 0)
        else:
            keys = self.add(1, 3 << 8, 0, len(items), 0)
        for key, value in items.items():
            self.add(0, key, value)
        return self.add(1, DICT, 0, 0, keys, 0)

    def thread_object(self) -> int:
        attributes = self.dictionary({self.string("_name"): self.string("laté")})
        dict_offset = self.add(16)
        self.add(attributes, 0, 0)  # From 3.11 the dictionary is before the object.
        return self.add(1, dict_offset - 288, attributes)

    def modules(self, pthread: int) -> int:
        active = self.dictionary({self.add(1, 0, 0, pthread): self.thread_object()})
        module = self.add(1, MODULE, self.dictionary({self.string("_active"): active}))
        return self.dictionary({self.string("sys"): module, self.string("threading"): module})


def make_seed(minor: int) -> bytes:
    memory = Memory(minor)
    pthread = memory.add(1) - 0x30
    interpreter = memory.add(memory.modules(pthread))
    lines = memory.add(1, 0, 4, 0, tail=b"\x02\x01\x08\x01" if minor < 11 else b"\xe8\x02\xdf\x00")
    code = memory.add(1, CODE, memory.string("spin"), memory.string("/a/b.py"), 7, lines)
    frame = memory.add(code, 0, 2 if minor < 11 else code + 52, 0)
    holder = memory.add(pthread, frame, interpreter)
    # The GIL's state, a pointer to it, and the null that ends the interpreters.
    struct.pack_into("<6Q", memory.data, 0, 5000, holder, 1, 1, MEMORY_START, 0)
    gil_path = (32, 40, 0, 8) if minor >= 13 else (0, 0, 0, 0)
    header = bytes([minor - FIRST_MINOR, 0, 0, 0]) + LAYOUT + struct.pack("<4I", *gil_path)
    return header + memory.data


for release in (7, 10, 11, 12, 13):
    Path(sys.argv[1], f"3.{release}").write_bytes(make_seed(release))
