"""Stay inside fork(2) until there is a file called go.

The child then exits, or runs the arguments and outlives its parent.

The kernel makes the fork of a process that uses userfaultfd(2) wait until the
event has been read.  By then the child has its copy of the perf events.
"""

import ctypes
import fcntl
import mmap
import os
import platform
import select
import struct
import sys
import time

SYS_USERFAULTFD = {"x86_64": 323, "aarch64": 282}[platform.machine()]
UFFD_API, UFFD_FEATURE_EVENT_FORK = 0xAA, 2
UFFDIO_API, UFFDIO_REGISTER, UFFDIO_REGISTER_MODE_MISSING = 0xC018AA3F, 0xC020AA00, 1
MESSAGE_SIZE = 32


def release_fork(events: int) -> None:
    select.select([events], [], [])
    print("forking", flush=True)
    while not os.path.exists("go"):
        time.sleep(0.005)
    os.read(events, MESSAGE_SIZE)


def main() -> None:
    events = ctypes.CDLL(None).syscall(SYS_USERFAULTFD, os.O_NONBLOCK)
    page = mmap.mmap(-1, mmap.PAGESIZE, mmap.MAP_PRIVATE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(page))
    fcntl.ioctl(events, UFFDIO_API, struct.pack("3Q", UFFD_API, UFFD_FEATURE_EVENT_FORK, 0))
    if not os.fork():
        release_fork(events)
        return
    request = struct.pack("4Q", address, len(page), UFFDIO_REGISTER_MODE_MISSING, 0)
    fcntl.ioctl(events, UFFDIO_REGISTER, request)
    if not os.fork():
        if sys.argv[1:]:
            os.execvp(sys.argv[1], sys.argv[1:])
        os._exit(0)
    os.wait()
    if not sys.argv[1:]:
        os.wait()


if __name__ == "__main__":
    main()
