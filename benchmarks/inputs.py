"""Building large inputs out of a few toolkit recordings, as copies under fresh guids."""

import gzip
import json
import random
import string
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import cycle, islice
from pathlib import Path

import arcledger
from arcledger.formats.inputs import decompressed
from arcledger_schemas.domain import ACTIONS


@dataclass
class Sample:
    game_id: str
    guid: str
    content: bytes

    @property
    def lines(self) -> int:
        return self.content.count(b"\n")

    def copy(self) -> tuple[str, bytes]:
        guid = str(uuid.uuid4())
        return f"{self.game_id}-{guid}.jsonl", self.content.replace(self.guid.encode(), guid.encode())

    def without_frames(self) -> "Sample":
        lines = [json.loads(line) for line in self.content.splitlines()]
        for line in lines:
            line["data"].pop("frame", None)
        return Sample(self.game_id, self.guid, "".join(json.dumps(line) + "\n" for line in lines).encode())

    def actions(self) -> list[list[int]]:
        """Each after the opening RESET, as its number and any position."""
        sent = [json.loads(line)["data"]["action_input"] for line in self.content.splitlines()[1:]]
        return [
            [ACTIONS.index(each["id"]), *(each["data"][key] for key in "xy" if key in each["data"])] for each in sent
        ]

    def head(self, lines: int) -> "Sample":
        return Sample(self.game_id, self.guid, b"".join(self.content.splitlines(keepends=True)[:lines]))


def samples_in(folder: Path, environments: Path, *, framed: bool) -> list[Sample]:
    query = """SELECT DISTINCT path, r.game_id, guid FROM recordings r JOIN runs USING (path)
        WHERE writer = 'toolkit' AND status <> 'rejected' AND (has_frames OR NOT ?) ORDER BY path"""
    samples = []
    for path, game_id, guid in arcledger.load(folder, environments=environments).execute(query, [framed]).fetchall():
        with decompressed(Path(path)) as stream:
            samples.append(Sample(game_id, guid, stream.read()))
    if not samples:
        raise SystemExit(f"{folder} has no valid toolkit recording{' with frames' * framed}.")
    return samples if framed else [sample.without_frames() for sample in samples]


def _copies(samples: list[Sample], folder: Path) -> Iterator[bytes]:
    """Endless copies, one scorecard folder for each round of the samples."""
    while True:
        card = folder / str(uuid.uuid4())
        card.mkdir(parents=True)
        for sample in samples:
            name, content = sample.copy()
            (card / name).write_bytes(content)
            yield content


def fill(folder: Path, samples: list[Sample], *, size: float = 0, lines: float = 0, files: float = 0) -> Path:
    """Writes copies until each given amount is reached."""
    for content in _copies(samples, folder):
        size, lines, files = size - len(content), lines - (content.count(b"\n") if lines > 0 else 0), files - 1
        if max(size, lines, files) <= 0:
            break
    return folder


def fill_one_file(folder: Path, samples: list[Sample], size: float) -> Path:
    """One file that holds many sessions of the largest sample."""
    folder.mkdir(parents=True)
    with (folder / "sessions.jsonl").open("wb") as file:
        for sample in cycle([max(samples, key=lambda sample: len(sample.content))]):
            file.write(sample.copy()[1])
            if file.tell() >= size:
                break
    return folder


def fill_with_duck_logs(folder: Path, logs: Path, times: int) -> Path:
    """An evaluation for each time. Duck's logs have no guid, so it is the thoughts that are made to differ."""
    for number in range(times):
        (home := folder / f"run-{number}" / "artifacts").mkdir(parents=True)
        for log in logs.rglob("*_events.jsonl"):
            (home / log.name).write_bytes(log.read_bytes().replace(rb"[THINKING]\n", rb"[THINKING]\n%d " % number))
    return folder


def fill_with_side_files(folder: Path) -> None:
    """Beside each Duck log, as many bytes again, unpacked, of the two files that its harness can leave there.

    Half are its tools' state, which lists the boards with a cell a line. Half are its model calls, in gzip.
    """
    for log in list(folder.rglob("*_events.jsonl")):
        events, half = list(map(json.loads, log.read_bytes().splitlines())), log.stat().st_size // 2
        entries = [{"action": "UP", "frame": {"grid": event["board"], "step": 1, "level": 1}} for event in events]
        count = max(1, round(half / len(json.dumps({"history": entries[:1]}, indent=2))))
        state = {"current_frame": entries[-1]["frame"], "history": list(islice(cycle(entries), count))}
        log.with_name(log.name.replace("events.jsonl", "tool_runtime_state.json")).write_text(
            json.dumps(state, indent=2)
        )
        texts = [event["transcript"] for event in events if event.get("transcript")] or ["Your move."]
        with gzip.open(log.with_name(log.name.replace("events.jsonl", "requests.jsonl.gz")), "wb", 1) as calls:
            for text in cycle(texts):
                call = {"messages": [{"role": "user", "content": text}], "tools": [], "event": "request"}
                if calls.write(json.dumps(call).encode() + b"\n") and calls.tell() >= half:
                    break


def thoughts_of(sentences: int) -> Iterator[str]:
    """Endless texts of invented words, which pack about as well as a model's."""
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=chance.randint(2, 9))) for _ in range(5_000)]
    stock = [" ".join(chance.choices(words, k=15)) for _ in range(20_000)]
    while True:
        yield ". ".join(chance.choices(stock, k=sentences))


def fill_with_thoughts(folder: Path, sample: Sample, size: float, files: int) -> Path:
    """Each file is one play that repeats the sample's first action, with a new thought of about 12 KB each time."""
    thoughts = thoughts_of(120)
    (card := folder / str(uuid.uuid4())).mkdir(parents=True)
    for _ in range(files):
        name, content = sample.head(2).copy()
        opening, step = map(json.loads, content.splitlines())
        time = datetime.fromisoformat(step["timestamp"])
        with (card / name).open("w") as file:
            print(json.dumps(opening), file=file)
            while file.tell() < size / files:
                step["timestamp"] = (time := time + timedelta(seconds=1)).isoformat()
                step["data"]["action_input"]["reasoning"] = {"thought": next(thoughts)}
                print(json.dumps(step), file=file)
    return folder
