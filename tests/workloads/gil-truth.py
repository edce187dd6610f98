"""Check a timeline against the truth-*.json files that its witnesses wrote.

Prints the name that the timeline gives each witness.
"""

import bisect
import json
import sys
from collections import defaultdict
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text())["traceEvents"]
names = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
by_thread: dict[int, list[tuple[int, int]]] = defaultdict(list)
by_process: dict[int, list[tuple[int, int]]] = defaultdict(list)

for event in events:
    if event["ph"] == "X":
        assert event["name"] in ("take_gil", "hold_gil"), event
        assert all(type(event[key]) is int for key in ("pid", "tid", "ts", "dur")), event
    if event["name"] == "hold_gil":
        span = event["ts"], event["ts"] + event["dur"]
        by_thread[event["tid"]].append(span)
        by_process[event["pid"]].append(span)

for pid, spans in by_process.items():
    spans.sort()
    for first, second in zip(spans, spans[1:]):
        assert first[1] <= second[0], f"in {pid}, {first} overlaps {second}"

seen = []
for path in Path().glob("truth-*.json"):
    truth = json.loads(path.read_text())
    holds = sorted(by_thread[truth["tid"]])
    starts = [start for start, _ in holds]
    for stamp in truth["stamps"]:
        index = bisect.bisect_right(starts, stamp) - 1
        assert index >= 0 and stamp <= holds[index][1], (
            f"{truth['name']} ran at {stamp} with no hold; the nearest are {holds[max(index, 0):index + 2]}"
        )
    seen.append(names[truth["tid"]])
print(*sorted(seen))
