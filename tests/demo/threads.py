"""One thread starves another, for make demo."""

import json
import threading
import time

DOCUMENT = json.dumps([{"id": i, "tags": ["a", "b"]} for i in range(20000)])


def heartbeat() -> None:
    while True:
        time.sleep(0.001)


def load_orders() -> int:
    return len(json.loads(DOCUMENT))


threading.Thread(target=heartbeat, daemon=True).start()
end = time.monotonic() + 2
while time.monotonic() < end:
    load_orders()
