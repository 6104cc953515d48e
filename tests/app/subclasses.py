"""`python -m tests.app.subclasses` runs this app, and prints its report."""

import json
import math
import time

import glfw

from fpsgl.app import App
from tests.app.test_devices import pad


class Probe(App):
    """Plays with a fake pad in glfw's third slot. Its script takes one step a frame."""

    def __init__(self):
        super().__init__("floor.obj", spawn=(0, 0, 0), size=(64, 36), mute=True)
        self.report = {"events": [], "sounds": [], "keys": [], "most_ticks_in_a_frame": 0}
        self.pad, self.ticks, self.steps = None, 0, self.script()
        glfw.joystick_present = lambda slot: slot in (1, 2)  # the first is no gamepad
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


if __name__ == "__main__":
    app = Probe()
    app.run()
    print(json.dumps(app.report))
