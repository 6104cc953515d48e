"""Times MiniWorld or ViZDoom for benchmarks/sensors.py: each line read gives a line with the CPU seconds of a view.

It runs in an environment of its own, since MiniWorld pins an old pyglet, and so it imports nothing of fpsgl.
"""

import os
import sys
import time
from collections.abc import Callable

STEPS = 300


def miniworld_step() -> Callable[[int], object]:
    import pyglet

    pyglet.options["headless"] = True
    import gymnasium
    import miniworld  # noqa: F401

    env = gymnasium.make("MiniWorld-FourRooms-v0", obs_width=64, obs_height=64).unwrapped
    env.reset(seed=0)

    def step(number: int) -> object:
        if any(env.step(2 if number % 3 else 0)[2:4]):
            env.reset()
        return env.render_depth()

    return step


def vizdoom_step() -> Callable[[int], object]:
    import vizdoom

    game = vizdoom.DoomGame()
    game.load_config(f"{vizdoom.scenarios_path}/my_way_home.cfg")
    game.set_screen_resolution(vizdoom.ScreenResolution.RES_160X120)
    game.set_depth_buffer_enabled(True)
    game.set_labels_buffer_enabled(True)
    game.set_window_visible(False)
    game.init()

    def step(number: int) -> object:
        game.make_action([number % 3 == 0, 0, number % 3 > 0, 0, 0])
        if game.is_episode_finished():
            game.new_episode()
        return game.get_state()

    return step


def cpu_seconds() -> float:
    """With those of its children, since Doom runs in one."""
    import psutil

    children = (child.cpu_times() for child in psutil.Process().children(recursive=True))
    return time.process_time() + sum(times.user + times.system for times in children)


if __name__ == "__main__":
    answers, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
    os.dup2(2, 1)
    step, steps = (miniworld_step(), STEPS) if sys.argv[1] == "miniworld" else (vizdoom_step(), 5 * STEPS)
    for _ in sys.stdin:
        began = cpu_seconds()
        for number in range(steps):
            step(number)
        print((cpu_seconds() - began) / steps, file=answers, flush=True)
