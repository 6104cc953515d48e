"""A game that uses everything which a replay must repeat. Its `history` is all that happened."""

from fpsgl import Input, Mesh, Scene
from fpsgl.app import App, Option


def yard(height=0):
    scene = Scene()
    scene.add(Mesh.box((60, 1, 60)), name="floor", position=(0, height - 0.5, 0))
    scene.add(name="spawn", position=(0, height, 0))
    return scene


class Rules(App):
    demo = False

    def __init__(self, level=yard, **options):
        super().__init__(level, size=(320, 240), mute=True, **options)
        self.history, self.strength = [], 2
        self.player.add_velocity((1, 0, 0))

    def note(self, what):
        self.history.append((what, self.time, self.player.position, self.player.yaw, self.random.random()))

    def setup(self):
        self.ball = self.level.add_sphere(0.3, (self.random.uniform(2, 3), 9, 0))
        self.every(0.25, lambda: self.note(("timer", self.level.node(self.ball).world_position)))
        self.note("setup")
        self.swing = self.avatar.play("Sword_Swing", mask="Spine")
        self.swing.at(0.3, lambda: self.player.add_velocity((0, 0, self.random.random())))

    def tick(self, dt):
        if self.is_down("e"):
            self.player.add_velocity((self.random.normal() * 0.1, 0, 0))

    def filter_input(self, input):
        return Input(move=(0, -1)) if self.is_down("q") else input

    def on_event(self, event):
        self.note(event.kind)

    def on_command(self, name, value):
        self.note((name, value))

    def on_key(self, name):
        self.note(name)
        if name == "p":
            self.paused = not self.paused
        elif name == "t":
            self.time_scale = 0.3
            self.after(0.2, lambda: setattr(self, "time_scale", 1), real_time=True)
        elif name == "l":
            self.load_level(yard(height=3))
        elif name == "escape":
            strength = Option([2, 4, 6], self.strength, lambda value: setattr(self, "strength", value))
            items = {"Resume": None, "Leap": self.leap, "Strength": strength, "Quit": self.close}
            self.hud.show_menu("Paused", items)

    def leap(self):
        self.player.add_velocity((0, self.strength, 0))
        self.note("leap")
