"""live_clients.py drag|consoles COMMAND...: starts OSCAR, and plays a page that drags or fifty consoles."""
import json
import socket
import statistics
import subprocess
import sys
import time
from typing import Any

import websocket


def drag(process: "subprocess.Popen[str]", announcement: str) -> None:
    page = websocket.create_connection(announcement.replace("http", "ws") + "socket")

    def next_picture(is_draft: bool) -> dict[str, Any]:
        while True:
            message = page.recv()
            header: dict[str, Any] = json.loads(message.split(b"\n")[0]) if isinstance(message, bytes) else {}
            if header.get("is_draft") == is_draft:
                return header

    next_picture(False)
    answers, frames = [], []
    for _ in range(10):
        for _ in range(20):
            began = time.perf_counter()
            page.send(json.dumps({"do": "steer", "turn": [0.01, 0]}))
            next_picture(True)
            answers.append(time.perf_counter() - began)
            time.sleep(1 / 60)
        frames.append(next_picture(False)["seconds"])
    process.terminate()
    answer, frame = statistics.median(answers), statistics.median(frames)
    print(f"a drag's draft {1000 * answer:.1f} ms, a standard frame {1000 * frame:.1f} ms: {answer / frame:.2f}")


def consoles(path: str) -> None:
    """Each sends 100 statements a second, of which every other one has an answer."""
    clients = [socket.socket(socket.AF_UNIX) for _ in range(50)]
    for client in clients:
        client.connect(path)
    began, rounds, answers = time.perf_counter(), 0, 0
    try:
        while True:
            rounds += 1
            statement = f"knob value= {rounds / 7:.4f};\n".encode() if rounds % 2 else b"knob value?;\n"
            for client in clients:
                client.send(statement)
                if rounds % 20 == 0:
                    answers += client.recv(1 << 16).count(b"\n")
            time.sleep(max(began + rounds / 100 - time.perf_counter(), 0))
    except OSError:
        seconds = time.perf_counter() - began
        print(f"{2 * answers / seconds:.0f} statements a second for {seconds:.1f} s", file=sys.stderr)


def main() -> None:
    with subprocess.Popen(sys.argv[2:], stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        announcement = process.stderr.readline().split()[-1]
        if sys.argv[1] == "drag":
            drag(process, announcement)
        else:
            consoles(announcement)
            assert process.wait() == 0, process.stderr.read()


main()
