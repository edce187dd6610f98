"""Check a .pftrace: pftrace.py TRACE [JSON]

It decodes the trace by the rules of Perfetto's importer. Given the same timeline
as Chrome trace JSON, it requires the same events in both, and prints their number.
If $PERFETTO_OUT is set, the real trace processor must find those events too.
"""

import csv
import json
import os
import struct
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

BOOTTIME, SEQUENCE_CLOCK = 6, 64
BEGIN, END, INSTANT, COUNTER = 1, 2, 3, 4
Value = str | float


class Event(NamedTuple):
    kind: str
    pid: int
    tid: int
    name: str
    start: int = 0
    length: int = 0
    arguments: frozenset[tuple[str, Value]] = frozenset()


def arguments(pairs: Iterable[tuple[str, Value]]) -> frozenset[tuple[str, Value]]:
    """The JSON has 16 digits."""
    return frozenset((k, v if isinstance(v, str) else float(f"{float(v):.16g}")) for k, v in pairs)


def read_json(path: str) -> list[Event]:
    events, names = [], {}
    for e in json.loads(Path(path).read_text(), parse_float=Decimal)["traceEvents"]:
        if e["ph"] == "M":
            names[e["name"], e["pid"], e["tid"] if e["name"] == "thread_name" else 0] = e["args"]["name"]
            continue
        kind, tid = ("counter", 0) if e["ph"] == "C" else ("slice", e["tid"])
        times = int(e["ts"] * 1000), int(e.get("dur", 0) * 1000)
        events.append(Event(kind, e["pid"], tid, e["name"], *times, arguments(e.get("args", {}).items())))
    return events + [Event(*owner, name) for owner, name in names.items()]


class Message:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0
        self.numbers: dict[int, int] = {}
        self.strings: dict[int, list[bytes]] = {}
        while self.at < len(data):
            number, wire = divmod(self.varint(), 8)
            if wire == 0:
                self.numbers[number] = self.varint()
                continue
            assert wire in (1, 2)
            size = self.varint() if wire == 2 else 8
            self.strings.setdefault(number, []).append(data[self.at : self.at + size])
            self.at += size
        assert self.at == len(data), "a message is cut short"

    def varint(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def all(self, number: int) -> list["Message"]:
        return [Message(data) for data in self.strings.get(number, [])]

    def text(self, number: int) -> str:
        return self.strings[number][0].decode()

    def value(self, integer: int, double: int) -> float:
        if integer in self.numbers:
            return self.numbers[integer]
        return float(struct.unpack("<d", self.strings[double][0])[0])


@dataclass
class Sequence:
    track: int
    time: int
    names: dict[int, str] = field(default_factory=dict)


class Importer:
    """Numbers are the fields of Perfetto's TracePacket and of the messages in it."""

    def __init__(self) -> None:
        self.sequences: dict[int, Sequence] = {}
        self.tracks: dict[int, Event] = {}
        self.names: dict[int, Event] = {}
        self.edges: list[tuple[int, Event]] = []

    def add_track(self, track: Message) -> None:
        uuid = track.numbers[1]
        if 8 in track.strings:
            self.tracks[uuid] = self.tracks[track.numbers[5]]._replace(kind="counter", name=track.text(2))
        for kind, number, name in (("process_name", 3, 6), ("thread_name", 4, 5)):
            for owner in track.all(number):
                event = Event(kind, owner.numbers[1], owner.numbers.get(2, 0), "")
                assert self.tracks.setdefault(uuid, event) == event, "two tracks have one uuid"
                if name in owner.strings:
                    self.names[uuid] = event._replace(name=owner.text(name))

    def add_sequence(self, packet: Message, defaults: Message) -> None:
        clocks = {clock.numbers[1]: clock.numbers for clock in packet.all(6)[0].all(1)}
        assert packet.numbers[13] == 1 and defaults.numbers[58] == SEQUENCE_CLOCK
        assert clocks[SEQUENCE_CLOCK][3] and not clocks[BOOTTIME].get(3)
        time = clocks[BOOTTIME][2] - clocks[SEQUENCE_CLOCK][2]
        self.sequences[packet.numbers[10]] = Sequence(defaults.all(11)[0].numbers[11], time)

    def add_event(self, packet: Message, event: Message) -> None:
        sequence = self.sequences[packet.numbers[10]]
        for data in packet.all(12):
            sequence.names |= {name.numbers[1]: name.text(2) for name in data.all(2)}
        time = packet.numbers[8]
        if packet.numbers.get(58) != BOOTTIME:
            time = sequence.time = sequence.time + time
        track, kind = self.tracks[sequence.track], event.numbers[9]
        pairs: list[tuple[str, Value]] = [
            (a.text(10), a.text(6) if 6 in a.strings else a.value(4, 5)) for a in event.all(4)
        ]
        if kind == COUNTER:
            pairs = [("value", event.value(30, 44))]
        elif kind != END:
            name = sequence.names[event.numbers[10]] if 10 in event.numbers else event.text(23)
            track = track._replace(kind="slice", name=name)
        self.edges.append((kind, track._replace(start=time, arguments=arguments(pairs))))

    def events(self) -> list[Event]:
        """Edges of one time keep their order, and an end closes the innermost slice."""
        events = list(self.names.values())
        stacks: defaultdict[tuple[int, int], list[Event]] = defaultdict(list)
        for kind, event in sorted(self.edges, key=lambda edge: edge[1].start):
            stack = stacks[event.pid, event.tid]
            if kind == END:
                begun = stack.pop()
                events.append(begun._replace(length=event.start - begun.start))
            else:
                (stack if kind == BEGIN else events).append(event)
        assert not any(stacks.values()), "a slice never ends"
        return events


def read_pftrace(path: str) -> list[Event]:
    importer = Importer()
    for packet in Message(Path(path).read_bytes()).all(1):
        for track in packet.all(60):
            importer.add_track(track)
        for defaults in packet.all(59):
            importer.add_sequence(packet, defaults)
        for event in packet.all(11):
            importer.add_event(packet, event)
    return importer.events()


# Each row is an Event, with its texts in hexadecimal and its arguments as KEY=VALUE.
QUERY = """
select 'slice', pid, tid, hex(slice.name), ts, dur,
    (select group_concat(substr(key, 7) || '=' || iif(value_type = 'string', 'x' || hex(string_value),
        quote(coalesce(int_value, real_value))), ' ')
     from args where arg_set_id = slice.arg_set_id and key glob 'debug.*')
  from slice join thread_track on thread_track.id = track_id join thread using (utid) join process using (upid)
union all select 'counter', pid, 0, hex(track.name), ts, 0, 'value=' || quote(value)
  from counter join process_counter_track as track on track.id = track_id join process using (upid)
union all select 'thread_name', pid, tid, hex(thread.name), 0, 0, ''
  from thread join process using (upid) where pid and thread.name is not null
union all select 'process_name', pid, 0, hex(name), 0, 0, '' from process where pid and name is not null
union all select severity, 0, 0, hex(name), value, 0, '' from stats where value and severity != 'info';
"""


def ask_trace_processor(folder: str, path: str) -> list[Event]:
    command = [f"{folder}/trace_processor_shell", "-q", "/dev/stdin", os.path.abspath(path)]
    shell = subprocess.run(command, input=QUERY, capture_output=True, text=True)
    assert not shell.returncode, shell.stderr
    csv.field_size_limit(1 << 30)
    events = []
    for kind, pid, tid, name, start, length, words in list(csv.reader(shell.stdout.strip().splitlines()))[1:]:
        pairs = [word.split("=") for word in words.split() if "=" in word]
        found = arguments((k, bytes.fromhex(v[1:]).decode() if v[0] == "x" else float(v)) for k, v in pairs)
        events.append(Event(kind, int(pid), int(tid), bytes.fromhex(name).decode(), int(start), int(length), found))
    return events


def compare(reader: str, found: list[Event], wanted: list[Event]) -> None:
    extra, missing = list(Counter(found) - Counter(wanted)), list(Counter(wanted) - Counter(found))
    if extra or missing:
        sys.exit(f"{reader} has {len(extra)} extra: {extra[:3]}\nand lacks {len(missing)}: {missing[:3]}")


def main(trace: str, json_path: str = "") -> None:
    found = read_pftrace(trace)
    assert found, "the trace is empty"
    if json_path:
        compare(trace, found, read_json(json_path))
        if folder := os.environ.get("PERFETTO_OUT"):
            compare("the trace processor", ask_trace_processor(folder, trace), found)
    print(len(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
