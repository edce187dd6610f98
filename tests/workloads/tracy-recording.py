"""Write a made-up recording of a Tracy 0.13 client: tracy-recording.py SCENE >FILE

It has the events that a real client sends only with privileges, on Windows, from
C++ or Lua, or in great numbers. A tick is 1 ns, so every time is known exactly.
"""

import struct
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

TABLE = Path(__file__).parents[1] / "data" / "tracy-0.13.1.items"
NUMBERS = {line.split()[0]: n for n, line in enumerate(TABLE.read_text().splitlines()[1:])}
MAIN, WORKER, FOREIGN = 100, 101, 900
KERNEL = 0xFFFFFFFF81000000


class Recording:
    def __init__(self) -> None:
        self.frame = bytearray()
        self.clocks: defaultdict[str, int] = defaultdict(int)
        self.last_pointer = 0x1000
        # The nanoseconds per tick, the client's start and the end of its initialisation.
        welcome = struct.pack("<dqq", 1, 0, 50)
        welcome += struct.pack("<5Q2B12sI", 20, 86400, 3600, MAIN, 125000, 0, 2, b"maker", 7)
        sys.stdout.buffer.write(b"TRACYREC" + struct.pack("<II", 1, 76))
        self.chunk(ord("W"), welcome + struct.pack("64s1024s", b"scene", b"OS: none"))
        self.named("ThreadName", "main", MAIN)
        self.named("ThreadName", "worker", WORKER)
        self.thread(MAIN)

    def chunk(self, kind: int, content: bytes) -> None:
        sys.stdout.buffer.write(struct.pack("<I", kind << 24 | len(content)) + content)

    def flush(self) -> None:
        """The frame is an LZ4 block that has only literals."""
        self.frame += bytes([NUMBERS["KeepAlive"]]) * 15
        full, rest = divmod(len(self.frame) - 15, 255)
        self.chunk(0, b"\xf0" + b"\xff" * full + bytes([rest]) + self.frame)
        self.frame.clear()

    def item(self, name: str, layout: str = "", *fields: float | bytes) -> None:
        if len(self.frame) > 100_000:
            self.flush()
        self.frame += struct.pack("<B" + layout, NUMBERS[name], *fields)

    def delta(self, clock: str, time: int) -> int:
        previous, self.clocks[clock] = self.clocks[clock], time
        return time - previous

    def timed(self, name: str, clock: str, time: int, layout: str = "", *fields: float | bytes) -> None:
        self.item(name, "q" + layout, self.delta(clock, time), *fields)

    def thread(self, tid: int) -> None:
        self.item("ThreadContext", "I", tid)
        self.clocks["thread"] = 0

    def text(self, text: str, name: str = "SingleStringData") -> None:
        self.item(name, f"H{len(text)}s", len(text), text.encode())

    def payload(self, name: str, content: bytes, pointer: int = 0) -> None:
        self.item(name, f"QH{len(content)}s", pointer, len(content), content)

    def named(self, name: str, text: str, pointer: int = 0) -> int:
        self.last_pointer += 64
        self.payload(name, text.encode(), pointer or self.last_pointer)
        return pointer or self.last_pointer

    def location(self, name: str) -> int:
        strings = [self.named("StringData", text) for text in (name, "function", "scene.c")]
        self.chunk(ord("Q"), struct.pack("<BQI", 3, strings[0] + 8, 0))
        self.item("SourceLocation", "3QI3B", *strings, 10, 1, 2, 3)
        return strings[0] + 8

    def dynamic_location(self, name: str) -> None:
        self.payload("SourceLocationPayload", struct.pack("<II", 0x040506, 20) + f"f\0a.lua\0{name}".encode())

    def address(self, address: int, *functions: str) -> int:
        """All but the last function are inlined."""
        self.text("image")
        self.item("CallstackFrameSize", "QB", address, len(functions))
        for n, function in enumerate(functions):
            self.text(function)
            self.text("call.c", "SecondStringData")
            self.item("CallstackFrame", "IQI", 30 + n, address - 1 - n, 64)
        for n in range(len(functions)):
            self.text("definition.c")
            self.item("SymbolInformation", "IQ", 40 + n, address - 1 - n)
        return address

    def stack(self, *addresses: int) -> None:
        self.payload("CallstackPayload", struct.pack(f"<{len(addresses)}Q", *addresses))

    def zone(self, location: int, start: int, end: int) -> None:
        self.timed("ZoneBegin", "thread", start, "Q", location)
        self.timed("ZoneEnd", "thread", end)

    def lock(self, event: str, thread: int, lock: int, time: int) -> None:
        delta = self.delta("serial", time)
        if event == "Release":
            self.item("LockRelease", "Iq", lock, delta)
        elif event == "SharedRelease":
            self.item("LockSharedRelease", "IqI", lock, delta, thread)
        else:
            self.item("Lock" + event, "IIq", thread, lock, delta)

    def alloc(self, time: int, address: int, size: int, name: str = "MemAlloc") -> None:
        self.timed(name, "serial", time, "IQ6s", MAIN, address, size.to_bytes(6, "little"))


def add_zones(r: Recording, leaf: int, root: int) -> None:
    outer, inner = r.location("outer"), r.location("inner")
    r.stack(leaf, root)
    r.item("Callstack")
    r.timed("ZoneBeginCallstack", "thread", 1000, "Q", outer)
    r.zone(inner, 1100, 1200)
    r.stack(root)
    r.payload("CallstackAllocPayload", struct.pack("<BIH4sH5s", 1, 9, 4, b"tick", 5, b"a.lua"))
    r.item("CallstackAlloc")
    r.dynamic_location("script")
    r.timed("ZoneBeginAllocSrcLocCallstack", "thread", 2100)
    r.timed("ZoneEnd", "thread", 2200)
    r.zone(inner, 2900, 3100)
    for name in ("ZoneName", "ZoneText"):
        r.text("given to " + name)
        r.item(name)
    r.item("ZoneValue", "Q", 255)
    r.item("ZoneColor", "3B", 7, 8, 9)
    r.timed("ZoneEnd", "thread", 4000)
    r.timed("FiberEnter", "thread", 4100, "QIi", r.named("FiberName", "fiber"), MAIN, 0)
    r.zone(inner, 4200, 4300)
    r.timed("FiberLeave", "thread", 4400, "I", MAIN)
    r.timed("ZoneBegin", "thread", 4500, "Q", outer)


def add_frames(r: Recording) -> None:
    load = r.named("FrameName", "load")
    for time in (1000, 2000, 3000, 4000):
        r.item("FrameMarkMsg", "qQ", time, 0)
        r.item("FrameMarkMsgStart", "qQ", time + 10, load)
        r.item("FrameMarkMsgEnd", "qQ", time + 600, load)
        r.item("FrameVsync", "qI", time + 5, 77)
    r.item("FrameImageData", "QI8s", 0, 8, bytes([0, 255, 255, 0, 0x1B, 0x27, 0x4E, 0xE4]))
    r.item("FrameImage", "IHHB", 2, 4, 4, 1)


def add_messages_and_plots(r: Recording, root: int) -> None:
    """The second thread's events arrive late, and its plot has another pointer."""
    r.text("build 7")
    r.item("MessageAppInfo", "q", 60)
    for thread, time in ((MAIN, 2500), (WORKER, 1500)):
        r.thread(thread)
        r.text(f"at {time}")
        r.item("MessageColor", "q3B", time, 1, 2, 3)
        r.stack(root)
        r.item("Callstack")
        r.item("MessageLiteralCallstack", "qQ", time + 1, r.named("StringData", "literal"))
        plot = r.named("PlotName", "level")
        r.item("PlotConfig", "Q3BI", plot, 1, 1, 0, 0x112233)
        r.item("PlotDataInt", "Qqq", plot, r.delta("thread", time), -time)
    package = r.named("StringData", "package")
    for time in (1000, 2000, 4000):
        r.item("SysTimeReport", "qf", time, time / 100)
        r.item("SysPowerReport", "qQQ", time, 30, package)


def add_locks_and_memory(r: Recording, leaf: int) -> None:
    mutex = r.location("mutex")
    for lock in (0, 1):
        r.item("LockAnnounce", "IqQB", lock, 100, mutex, lock)
    r.text("queue")
    r.item("LockName", "I", 0)
    for time in (1000, 1800):
        r.lock("Wait", MAIN, 0, time)
        r.lock("Obtain", MAIN, 0, time + 10)
        r.item("LockMark", "IIQ", MAIN, 0, mutex)
        r.lock("Wait", WORKER, 0, time + 20)
        r.lock("Release", MAIN, 0, time + 400)
        r.lock("Obtain", WORKER, 0, time + 410)
        r.lock("Release", WORKER, 0, time + 420)
    for n, event in enumerate(("SharedWait", "SharedObtain", "SharedRelease")):
        r.lock(event, WORKER, 1, 3500 + n)
    r.item("LockTerminate", "Iq", 1, 3600)

    arena = r.named("StringData", "arena")
    r.alloc(1000, 0xA000, 16)
    r.stack(leaf)
    r.item("CallstackSerial")
    r.alloc(1100, 0xB000, 1 << 40, "MemAllocCallstack")
    r.timed("MemFree", "serial", 1200, "IQ", WORKER, 0xA000)
    for time in (1300, 2300, 3300):
        r.item("MemNamePayload", "Q", arena)
        r.alloc(time, 0xC000, time, "MemAllocNamed")
        if time < 3000:
            r.timed("MemDiscard", "serial", time + 100, "IQ", MAIN, arena)


def add_gpus(r: Recording) -> None:
    """Context 3 is calibrated, and serves any thread. The counter of context 4 wraps."""
    draw = r.location("draw")
    r.item("GpuNewContext", "qqIf3B", 100, 5000, 0, 2, 3, 1, 2)
    r.text("compute queue")
    r.item("GpuContextName", "B", 3)
    r.item("GpuCalibration", "qqqB", 5100, 500, 400, 3)
    r.timed("GpuZoneBeginSerial", "serial", 2100, "IHBQ", WORKER, 0, 3, draw)
    r.dynamic_location("pass")
    r.timed("GpuZoneBeginAllocSrcLocSerial", "serial", 2200, "IHB", WORKER, 1, 3)
    for query in (2, 3):
        r.timed("GpuZoneEndSerial", "serial", 2200 + query, "IHB", WORKER, query, 3)
    for query in range(4):
        r.timed("GpuTime", "gpu", 5600 + 10 * query, "HB", query, 3)
    r.item("GpuNewContext", "qqIf3B", 100, 2**32 - 1000, WORKER, 1, 4, 0, 1)
    r.timed("GpuZoneBegin", "thread", 900, "IHBQ", 0, 0, 4, draw)
    r.timed("GpuZoneEnd", "thread", 950, "IHB", 0, 1, 4)
    r.timed("GpuTime", "gpu", 2**32 - 100, "HB", 0, 4)
    r.timed("GpuTime", "gpu", 200, "HB", 1, 4)


def add_scheduling(r: Recording, leaf: int, root: int) -> None:
    for cpu in range(8):
        r.item("CpuTopology", "4I", cpu // 4, 0, cpu % 2, cpu)
    for tid, pid in ((MAIN, MAIN), (FOREIGN, 899)):
        r.named("ExternalThreadName", f"thread {tid}", tid)
        r.named("ExternalName", f"process {pid}", tid)
        r.item("TidToPid", "QQ", tid, pid)
    r.timed("ContextSwitch", "system", 500, "II6B", 0, MAIN, 0, 0, 0, 0, 0, 0)
    r.timed("ContextSwitch", "system", 2400, "II6B", MAIN, FOREIGN, 0, 100, 104, 0, 0, 0)
    r.stack(leaf, root)
    r.timed("CallstackSampleContextSwitch", "system", 2401, "I", MAIN)
    r.timed("ThreadWakeup", "system", 2450, "I3B", MAIN, 1, 0, 0)
    r.timed("ContextSwitch", "system", 2500, "II6B", 0, MAIN, 1, 0, 0, 0, 0, 0)
    r.timed("ContextSwitch", "system", 3500, "II6B", FOREIGN, 0, 0, 100, 103, 0, 0, 0)
    # The kernel's part and the user's part of one sample have the same time.
    for time, address in ((2600, r.address(KERNEL, "syscall")), (2600, root), (3600, leaf)):
        r.stack(address)
        r.timed("CallstackSample", "system", time, "I", MAIN)
    for name, time in (("CpuCycle", 2700), ("CpuCycle", 3700), ("BranchMiss", 2800)):
        r.item("HwSample" + name, "Qq", leaf, time)


def sections(r: Recording) -> None:
    """Something for each section of a .tracy file, and then a crash."""
    leaf, root = r.address(0x7000, "inlined", "leaf"), r.address(0x8000, "root")
    add_zones(r, leaf, root)
    add_frames(r)
    add_messages_and_plots(r, root)
    add_locks_and_memory(r, leaf)
    add_gpus(r)
    add_scheduling(r, leaf, root)
    r.thread(MAIN)
    r.stack(leaf, root)
    r.item("Callstack")
    r.item("CrashReport", "qQ", 5000, r.named("StringData", "SIGSEGV"))


def omissions(r: Recording) -> None:
    """What a .tracy file cannot hold."""
    r.timed("ZoneEnd", "thread", 100)
    r.timed("MemFree", "serial", 100, "IQ", MAIN, 0xA000)
    r.item("PlotDataDouble", "Qqd", r.named("PlotName", "level"), 0, float("nan"))
    r.item("GpuZoneAnnotation", "qdIHB", 0, 0, MAIN, 0, 0)
    r.item("FrameImage", "IHHB", 99, 0, 0, 0)
    r.item("LockAnnounce", "IqQB", 0, 100, r.location("mutex"), 0)
    for thread in range(1, 67):
        for event in ("Wait", "Obtain", "Release"):
            r.lock(event, thread, 0, 200 + thread)
    for n in range(65540):
        r.dynamic_location(f"zone {n}")
        r.timed("ZoneBeginAllocSrcLoc", "thread", 1000 + 2 * n)
        r.timed("ZoneEnd", "thread", 1001 + 2 * n)


def long_lived(r: Recording) -> None:
    """A zone and allocations that end long after their records have left memory."""
    work = r.location("work")
    r.timed("ZoneBegin", "thread", 100, "Q", r.location("whole"))
    for n in range(20000):
        r.zone(work, 200 + 7 * n, 203 + 7 * n + n % 3)
        r.alloc(200 + n, 0xA000 + 16 * n, n)
    for n in range(0, 20000, 2):
        r.timed("MemFree", "serial", 30000 + n, "IQ", MAIN, 0xA000 + 16 * n)
    r.timed("ZoneEnd", "thread", 200_000)


def open_texts(r: Recording) -> None:
    """Twice over, 1000 nested zones share one long text, which the file holds only once."""
    work = r.location("work")
    r.text("x" * 32768)
    for start in (1000, 5000):
        for n in range(1000):
            r.timed("ZoneBegin", "thread", start + n, "Q", work)
            r.item("ZoneText")
        for n in range(1000, 2000):
            r.timed("ZoneEnd", "thread", start + n)


def crash(r: Recording) -> None:
    """The client reports the processor's load half a second after a crash."""
    r.item("LockAnnounce", "IqQB", 0, 100, r.location("mutex"), 0)
    r.timed("ZoneBegin", "thread", 1_000_000, "Q", r.location("open"))
    for event in ("Wait", "Obtain"):
        r.lock(event, MAIN, 0, 2_000_000)
    r.item("CrashReport", "qQ", 5_000_000, r.named("StringData", "SIGSEGV"))
    r.item("SysTimeReport", "qf", 500_000_000, 1)


def overlaps(r: Recording) -> None:
    """Spans that share an edge or do not nest, and texts that are long or not UTF-8."""
    outer, inner = r.location("pass"), r.location("draw")
    r.item("GpuNewContext", "qqIf3B", 100, 0, MAIN, 1, 0, 0, 1)
    for query, location in enumerate((outer, inner, 0, inner, 0, 0)):
        if location:
            r.timed("GpuZoneBegin", "thread", 200, "IHBQ", 0, query, 0, location)
        else:
            r.timed("GpuZoneEnd", "thread", 200, "IHB", 0, query, 0)
    for query, time in enumerate((1000, 1000, 1100, 1100, 1200, 1200)):
        r.timed("GpuTime", "gpu", time, "HB", query, 0)
    mutex = r.location("mutex")
    for lock in (0, 1):
        r.item("LockAnnounce", "IqQB", lock, 100, mutex, 0)
    for start in (2000, 3000):
        for n, event in enumerate(("Obtain", "Obtain", "Release", "Release")):
            r.lock(event, MAIN, n % 2, start + 100 * n)
    work = r.location("work")
    for size in (0, 60, 9000):
        r.timed("ZoneBegin", "thread", 4000, "Q", work)
        r.zone(work, 4000, 4000)
        r.item("SingleStringData", f"H{size + 2}s", size + 2, "é".encode() + b"\xe9" * size)
        for name in ("ZoneName", "ZoneText"):
            r.item(name)
        r.item("Message", "q", 4000)
        r.item("PlotDataDouble", "Qqd", r.named("PlotName", "level"), 0, size / 7)
        r.timed("ZoneEnd", "thread", 4000)


def one_zone(r: Recording) -> None:
    """The zone's name and seconds follow the scene's name on the command line."""
    r.zone(r.location(sys.argv[2]), 1000, 1000 + int(sys.argv[3]) * 10**9)


SCENES: dict[str, Callable[[Recording], None]] = {
    f.__name__: f for f in (sections, omissions, long_lived, open_texts, crash, overlaps, one_zone)
}

recording = Recording()
SCENES[sys.argv[1]](recording)
recording.item("Terminate")
recording.flush()
recording.chunk(ord("E"), b"\0")
