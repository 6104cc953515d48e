"""A real window's frame rate: `python -m benchmarks.window [playground|arena|platformer|LEVEL]`.

With default settings, it waits for the light to bake, and then stands and walks at each place. With no desktop, run
it under `xvfb-run -s "-screen 0 1280x720x24"`. CPU time is over all of this process's threads.
"""

import argparse
import runpy
import statistics
import threading
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from fpsgl import Input
from fpsgl.app import App

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
GAMES = {"arena": "Arena", "platformer": "Game"}
# Where the feet are, which way they face, and the view. None is the spawn's.
PLAYGROUND = {
    "The spawn": (None, None, "first"),
    "The spawn, third person": (None, None, "third"),
    "The terrace, third person": ((0, 3, -20), 180, "third"),
    "The undercroft": ((13.2, 0, -16.9), -10, "first"),
    "The shore": ((20, 0.1, 8), -90, "first"),
}
SETTLING_FRAMES = 10


def open_game(name: str) -> App:
    if name in GAMES:
        return runpy.run_path(str(EXAMPLES / f"{name}.py"))[GAMES[name]](mute=True, seed=1)  # type: ignore[no-any-return]
    return App(None if name == "playground" else name, villagers=True, mute=True, seed=1)


def tour(app: App, places: dict[str, Any], seconds: float) -> Iterator[None]:
    """Yields once a frame, and prints a row for each place."""
    started, spawn, spawn_yaw = time.perf_counter(), app.player.position, app.player.yaw
    while time.perf_counter() < started + 3:  # long enough for the baker to see what moves
        yield
    app.time_scale = 1 if places is PLAYGROUND else 0  # or a game would be lost meanwhile
    idle_frames = 0
    while idle_frames < 2 * SETTLING_FRAMES:  # one bake may follow another
        idle_frames = 0 if any(thread.name == "fpsgl-bake" for thread in threading.enumerate()) else idle_frames + 1
        yield
    app.time_scale = 1
    print("| | | Frames a second | Median ms | 95th percentile | CPU ms |\n|---|---|--:|--:|--:|--:|")
    for title, (foot, yaw, view) in places.items():
        for gait, keys in ("standing", Input()), ("walking", Input(move=(0, 1), look=(0.2, 0))):
            app.player.view = view or app.player.view
            app.player.teleport(foot or spawn, spawn_yaw if yaw is None else yaw)
            app.filter_input = lambda input, keys=keys: keys  # type: ignore[method-assign,misc]
            yield from [None] * SETTLING_FRAMES
            times, cpu = [time.perf_counter()], time.process_time()
            while times[-1] < times[0] + seconds:
                yield
                times.append(time.perf_counter())
            frames = sorted(1e3 * (end - start) for start, end in pairwise(times))
            cells = 1e3 / statistics.mean(frames), statistics.median(frames), frames[int(0.95 * len(frames))]
            cpu = 1e3 * (time.process_time() - cpu) / len(frames)
            print(f"| {title} | {gait} | {' | '.join(f'{cell:.1f}' for cell in (*cells, cpu))} |", flush=True)
    app.close()
    yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", nargs="?", default="playground")
    parser.add_argument("--seconds", type=float, default=2.0, help="for each row")
    options = parser.parse_args()
    app = open_game(options.game)
    places = PLAYGROUND if options.game == "playground" else {Path(options.game).stem: (None, None, None)}
    steps = tour(app, places, options.seconds)
    app.draw_ui = lambda: next(steps)  # type: ignore[method-assign]
    app.run()


if __name__ == "__main__":
    main()
