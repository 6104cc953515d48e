"""`python -m tests.app.subclasses NAME` runs one of these apps, and prints its report."""

import json
import math
import runpy
import sys
import time

import glfw

from fpsgl import Camera, Input
from fpsgl.app import App
from tests.app.test_devices import pad
from tests.app.xvfb import ROOT

example = runpy.run_path(str(ROOT / "examples" / "small_game.py"))


class Probe(App):
    """Plays with a fake pad in glfw's third slot. Its script takes one step a frame."""

    def __init__(self):
        super().__init__("floor.obj", spawn=(0, 0, 0), size=(64, 36), mute=True)
        self.report = {"events": [], "sounds": [], "keys": [], "most_ticks_in_a_frame": 0}
        self.pad, self.ticks, self.steps = None, 0, self.script()
        glfw.get_gamepad_state = lambda slot: self.pad if slot == 2 else None
        for kind in ("footstep", "jump", "land"):
            setattr(self.audio, kind, self.overheard(kind, getattr(self.audio, kind)))

    def overheard(self, kind, play):
        return lambda *args: (self.report["sounds"].append(kind), play(*args))

    def setup(self):
        self.player.teleport((0, 0, 0), yaw=0)
        self.level.add_trigger((4, 4, 0.01), (0, 0, -1))

    def tick(self, dt):
        self.ticks += 1

    def on_event(self, event):
        self.report["events"].append(event.kind)

    def on_key(self, name):
        self.report["keys"].append(name)
        self.report["was_down"] = self.is_down(name)

    def draw(self, camera, alpha):
        super().draw(camera, alpha)
        self.report["most_ticks_in_a_frame"] = max(self.report["most_ticks_in_a_frame"], self.ticks)
        self.camera, self.ticks = camera, 0
        next(self.steps, None)

    def wait(self, seconds):
        end = self.time + seconds
        while self.time < end:
            yield

    def script(self):
        while not self.window.focused:
            yield
        self.pad = pad(left=(0, -0.575))  # half way from the dead zone's rim
        yield from self.wait(1.2)
        self.report["half_speed"] = math.hypot(*self.player.velocity)
        self.pad = None
        yield from self.wait(0.3)
        self.report["unplugged_speed"] = math.hypot(*self.player.velocity)
        self.pad = pad("pad_a")
        time.sleep(0.6)
        yield from self.wait(1)
        self.pad, self.report["frames_until_turn_shows"] = pad(right=(1, 0)), 0
        yield
        while self.camera.forward[0] == 0:
            self.report["frames_until_turn_shows"] += 1
            yield
        self.close()


class Winner(example["Game"]):
    """Plays the example through in one go, stepping the level and the player itself."""

    def __init__(self):
        super().__init__(size=(64, 36), mute=True)

    def play(self, foot, ticks, move=(0, 0)):
        self.player.teleport(foot, yaw=90)
        for _ in range(ticks):
            self.level.step(1 / 60)
            for event in self.player.step(Input(move=move), 1 / 60):
                self.on_event(event)

    def setup(self):
        super().setup()
        doorstep = -7, 0, example["PRIZE"][2]
        self.play(doorstep, 200, move=(0, 1))
        locked_out = self.prize.world is not None
        for x, _, z in example["GEMS"]:
            self.play((x, 0.3, z), 5)
        for x, y, z in example["BALLOONS"]:
            self.shoot(Camera.look_at((x, 1.7, z + 1), (x, y, z)))
        self.play(doorstep, 200, move=(0, 1))
        ball = self.level.add_sphere(0.3, (0, 9, 0))
        self.shoot(Camera.look_at((0, 9, 2), ball.position))
        self.report = {"locked_out": locked_out, "text": self.hud.text, "shot_ball": ball.velocity}
        self.close()


if __name__ == "__main__":
    app = {"Probe": Probe, "Winner": Winner}[sys.argv[1]]()
    app.run()
    print(json.dumps(app.report))
