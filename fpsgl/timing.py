"""Where each frame's time goes. Code marks zones, and whichever `Timings` is active in its thread keeps them."""

import os
from array import array
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice
from time import perf_counter

import msgspec

from fpsgl.files import write_atomically

KEPT_FRAMES = 18_000  # five minutes at 60 a second, in about 25 MB
AVERAGED_FRAMES = 60
MAX_MARKS = 2**20  # over all the frames kept, after which the oldest go
MAX_NAMES = 1000
CLOSE = -1
REST = "other"

active: ContextVar["Timings | None"] = ContextVar("timings", default=None)


class Zone:
    """`with Zone("pathfinding"):` counts a block's time under that name, and out of any zone round it."""

    __slots__ = "_marks", "_name"

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        timings = active.get()
        self._marks = None if timings is None else timings._open(self._name)

    def __exit__(self, *_: object) -> None:
        if self._marks is not None:
            self._marks.fromlist([CLOSE, perf_counter()])


@dataclass
class FrameTimes:
    start: float
    end: float = 0.0
    marks: "array[float]" = field(default_factory=lambda: array("d"))  # pairs: a name's number or CLOSE, and a time
    gpu: dict[str, float] = field(default_factory=dict)  # milliseconds, which arrive a few frames late
    own_times: dict[str, float] | None = None


class Timings(Mapping[str, float]):
    """Milliseconds a frame in each zone, less the zones inside it, as means over the last 60 frames."""

    def __init__(self) -> None:
        self.shown = False  # the frame graph
        self.measure_gpu = False  # it is also measured while the graph is shown
        self.frame = FrameTimes(perf_counter())
        self._frames: deque[FrameTimes] = deque()
        self._numbers: dict[str, int] = {}
        self._mark_count = 0

    zone = Zone

    def __getitem__(self, name: str) -> float:
        return self.means()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.means())

    def __len__(self) -> int:
        return len(self.means())

    def __repr__(self) -> str:
        return f"<Timings {', '.join(f'{name} {time:.2f} ms' for name, time in self.means().items())}>"

    def means(self) -> dict[str, float]:
        """All of them at once, the largest first."""
        return _means(self.history(AVERAGED_FRAMES))

    @property
    def gpu(self) -> dict[str, float]:
        """The same for the GPU's work in each render pass, from timer queries."""
        return _means([frame.gpu for frame in self._latest(AVERAGED_FRAMES) if frame.gpu])

    def history(self, count: int) -> list[dict[str, float]]:
        """The milliseconds of each of the last frames, oldest first."""
        return [self._own_times(frame) for frame in self._latest(count)]

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Writes the kept frames in Chrome's trace event format, which Perfetto opens."""
        events: list[dict[str, object]] = [{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "fpsgl"}}]
        origin, passes = self._frames[0].start if self._frames else 0, {n for f in self._frames for n in f.gpu}
        for frame in self._frames:
            spans = [("frame", frame.start, frame.end), *(span[:3] for span in self._spans(frame))]
            for name, start, end in sorted(spans, key=lambda span: (span[1], -span[2])):
                begins, ends = round((start - origin) * 1e9), round((end - origin) * 1e9)
                times = {"ts": begins / 1000, "dur": (ends - begins) / 1000}
                events.append({"ph": "X", "name": name, "pid": 1, "tid": 1, **times})
            if frame.gpu:
                counters = {name: frame.gpu.get(name, 0) for name in sorted(passes)}
                at = round((frame.start - origin) * 1e6, 3)
                events.append({"ph": "C", "name": "GPU ms", "pid": 1, "ts": at, "args": counters})
        write_atomically(path, msgspec.json.encode({"traceEvents": events}), overwrite)

    @contextmanager
    def activated(self) -> Iterator[None]:
        token, self.frame = active.set(self), FrameTimes(perf_counter())
        try:
            yield
        finally:
            active.reset(token)

    def end_frame(self) -> None:
        ended, self.frame = self.frame, FrameTimes(perf_counter())
        ended.end = self.frame.start
        self._frames.append(ended)
        self._mark_count += len(ended.marks) // 2
        while len(self._frames) > KEPT_FRAMES or (self._mark_count > MAX_MARKS and len(self._frames) > 1):
            self._mark_count -= len(self._frames.popleft().marks) // 2

    def _open(self, name: str) -> "array[float]":
        if (number := self._numbers.get(name)) is None:
            if not isinstance(name, str):
                raise TypeError(f"a zone's name must be a str, not {name!r}")
            name = name if len(self._numbers) < MAX_NAMES else REST
            number = self._numbers.setdefault(name, len(self._numbers))
        self.frame.marks.fromlist([number, perf_counter()])
        return self.frame.marks

    def _latest(self, count: int) -> list[FrameTimes]:
        return list(islice(reversed(self._frames), count))[::-1]

    def _spans(self, frame: FrameTimes) -> Iterator[tuple[str, float, float, str]]:
        """Each zone's name, start and end, and the name of the one round it."""
        names, stack = list(self._numbers), [(REST, 0.0)]
        for number, time in zip(frame.marks[::2], frame.marks[1::2], strict=True):
            if number != CLOSE:
                stack.append((names[int(number)], time))
            elif len(stack) > 1:
                yield *stack.pop(), min(time, frame.end), stack[-1][0]

    def _own_times(self, frame: FrameTimes) -> dict[str, float]:
        if frame.own_times is None:
            times = defaultdict(float, {REST: (frame.end - frame.start) * 1000})
            for name, start, end, outer in self._spans(frame):
                times[name] += (end - start) * 1000
                times[outer] -= (end - start) * 1000
            frame.own_times = dict(times)
        return frame.own_times


def _means(frames: list[dict[str, float]]) -> dict[str, float]:
    sums: dict[str, float] = defaultdict(float)
    for frame in frames:
        for name, time in frame.items():
            sums[name] += time
    return {name: sums[name] / len(frames) for name in sorted(sums, key=sums.__getitem__, reverse=True)}
