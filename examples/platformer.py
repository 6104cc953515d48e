"""Skyhop: a platformer in two levels, built from the pieces of fpsgl's kit. Gather coins, and reach the flag."""

import math
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from itertools import pairwise

import numpy as np

import fpsgl
from fpsgl.app import App

KIT = files("fpsgl.assets") / "kit"
CONTROLS = {"gaits.walk.speed": 6.5, "keys.run": [], "keys.dash": "left_shift", "buttons.dash": "right_bumper"}
SETTINGS = fpsgl.load_settings("platformer").replace(CONTROLS | {"orbit.distance": 6.5})
HEARTS, REACH, RADII = 3, 1.8, {"island": 5, "pool": 6}

# The way through each level: a piece, where its top is, and for a lift where it goes.
MEADOWS = [
    ("island", (0, 0, 0)), ("islet", (1, 0.5, -10.5)), ("islet", (5, 1.5, -16)), ("island", (7, 3.5, -27)),
    ("tower", (7, 9.5, -30)), ("pool", (4, 4, -42)), ("lift", (0, 4, -51), (0, 10, -51)), ("island", (-4, 10, -60)),
    ("islet", (-10, 10, -76)), ("island", (-16, 11, -86)),
]  # fmt: skip
HEIGHTS = [
    ("island", (0, 0, 0)), ("lift", (-2, 0, -9), (-9, 2, -18)), ("islet", (-12, 3, -24)), ("pool", (-12, 3, -36)),
    ("islet", (-5, 5, -46)), ("islet", (5, 5, -53)), ("island", (11, 6, -63)), ("tower", (11, 12, -66)),
    ("lift", (11, 12, -72), (2, 16, -79)), ("islet", (-3, 17, -83)), ("island", (-9, 16, -99)),
]  # fmt: skip
MORNING = {"sun_direction": (0.55, 0.7, 0.45), "sky_color": (0.25, 0.55, 0.95), "horizon_color": (0.78, 0.9, 1)}
SUNSET = {"sun_direction": (-0.75, 0.5, 0.4), "sky_color": (0.42, 0.42, 0.8), "horizon_color": (1, 0.74, 0.6)}
MORNING |= {"ground_color": (0.5, 0.72, 0.95)}
SUNSET |= {"ground_color": (0.72, 0.56, 0.78), "sun_color": (1, 0.82, 0.62), "sun_intensity": 3.6}
LEVELS = [("Morning Meadows", MEADOWS, "tree", MORNING), ("Blossom Heights", HEIGHTS, "blossom", SUNSET)]


def build(number: int) -> fpsgl.Level:
    """All that stands still. `Game.setup` adds what moves."""
    _, route, tree, sky = LEVELS[number]
    scene, random = fpsgl.Scene(), np.random.default_rng(number)
    scene.environment = fpsgl.Environment(**sky, fog_distance=170, clouds=0.35)
    scene.add(name="Spawn", position=(0, 0, 3))
    level = fpsgl.Level(scene)

    def put(piece: str, at, **options) -> None:
        level.add_model(KIT / f"{piece}.glb", at, **options)

    for piece, (x, y, z), *_ in route:
        if piece != "lift":
            put(piece, (x, y - 6 * (piece == "tower"), z))
        for side in (-1, 1) if piece in RADII else ():
            put(tree, (x + side * RADII[piece], y, z), yaw=random.uniform(0, 360), scale=random.uniform(0.8, 1.1))
    for n in range(10):  # far islands, to either side
        at = np.array([(-1) ** n * random.uniform(34, 56), random.uniform(-4, 8) + 1.5 * n, -36 - 11 * n])
        put("island", at, yaw=70 * n, collision="none")
        put(tree if n % 3 else "windmill", at, yaw=(-1) ** n * -30, scale=1.5, collision="none")
    for at in random.uniform((-90, -26, -170), (90, -14, 50), (45, 3)):
        put("cloud", at, yaw=random.uniform(-40, 40), scale=random.uniform(3, 7), collision="none")
    return level


@dataclass
class Dash(fpsgl.MovementMode):
    """A level burst of speed. There is one to each jump."""

    name = "dash"
    began: float = -1
    ready: bool = True
    way: tuple = (0, 0, 0)

    def starts(self, player, input):
        self.ready |= player.grounded or player.mode != "walk"
        return "dash" in input.actions and self.ready and player.time > self.began + 0.6

    def enter(self, player):
        self.began, self.ready, self.way = player.time, False, player.facing

    def step(self, player, input, dt):
        return np.multiply(self.way, 19) if player.time < self.began + 0.2 else None

    def exit(self, player):
        player.velocity = np.multiply(self.way, 6.5)


class Game(App):
    demo = False

    def __init__(self, **options) -> None:
        self.number = self.banked = 0
        super().__init__(partial(build, 0), settings=SETTINGS, title="Skyhop", bake=False, **options)

    def setup(self) -> None:
        title, route, *_ = LEVELS[self.number]
        self.score, self.hearts, self.safe_until, self.swing = self.banked, HEARTS, 0.0, None
        self.began, self.checkpoint = self.time, self.level.spawn
        self.lifts = {self.add("lift", ends[0], "platform"): np.array(ends) for piece, *ends in route if ends[1:]}
        lawns = [at for piece, at, *_ in route[1:] if piece == "island"]
        self.slimes = {self.add("slime", at): (at, n * math.pi) for at in lawns for n in range(self.number + 1)}
        self.coins = {self.add("coin", at, yaw=25 * sum(at), size=(1.5, 1.5, 1.5)) for at in coin_places(route)}
        self.flag = self.add("flag", route[-1][1], size=(2, 4, 2))
        self.sword = self.scene.add_scene(fpsgl.load_scene(KIT / "sword.glb"), parent=self.avatar.socket("Grip.R")).root
        self.player.add_mode(Dash())
        self.player.look(0, -14)
        self.hud.keys = {"space": "Jump, and again", "left_shift": "Dash", "mouse_left": "Sword", "c": "Dive"}
        self.hud.add_image(KIT / "heart.png", "top_left", height=44, count=lambda: self.hearts, maximum=HEARTS)
        self.hud.add_image(KIT / "coin.png", "top_right", height=44)
        self.hud.add_text(lambda: self.score, "top_right", size=40, offset=(-54, -52))
        self.hud.banner(title, "Jump twice, then dash, to cross the widest gaps")

    def add(self, piece: str, at, collision="trigger", **options):
        return self.level.add_model(KIT / f"{piece}.glb", at, collision=collision, **options)

    def sound(self, name: str, **options) -> None:
        self.audio.play(KIT / f"{name}.wav", **options)

    def tick(self, dt: float) -> None:
        time = self.time - self.began
        for lift, (start, end) in self.lifts.items():  # it waits a moment at each end
            lift.move_to(start + (end - start) * np.clip(0.5 + 0.6 * math.cos(0.9 * time), 0, 1))
        for slime, ((x, y, z), phase) in self.slimes.items():
            angle = 0.8 * time + phase
            slime.position = x + 3 * math.sin(angle), y + 0.5, z + 1.5 + 0.9 * math.cos(angle)
            heading = math.atan2(3 * math.cos(angle), -0.9 * math.sin(angle))
            slime.rotation = 0, math.sin(heading / 2), 0, math.cos(heading / 2)
        if self.player.mode == "dash":
            self.effects.burst("sparkle", np.add(self.player.position, (0, 1, 0)), count=4, color=(0.6, 0.9, 1))
        if self.swing and not self.swing.finished and 0.2 < self.swing.time < 0.5:
            self.strike()
        self.sword.visible = self.player.state not in ("climb", "swim")

    def on_key(self, name: str) -> None:
        if name in ("escape", "pad_start"):
            self.hud.show_menu("Paused", {"Resume": None, "Restart level": self.start, "Quit": self.close})
        elif name in ("mouse_left", "pad_x") and self.sword.visible and (not self.swing or self.swing.finished):
            self.swing = self.avatar.play("Sword_Swing", speed=1.5, mask="Spine")  # the legs run on
            self.sound("swish")

    def strike(self) -> None:
        blade = np.add(self.player.position, (0, 0.7, 0)) + np.multiply(self.player.facing, 0.8)
        for slime in [each for each in self.slimes if math.dist(each.position, blade) < REACH]:
            self.effects.burst("debris", slime.position, count=30, size=0.25, color=(0.65, 0.35, 0.95))
            self.effects.burst("shockwave", slime.position)
            self.effects.shake(0.3)
            self.sound("squash")
            self.coins.add(self.add("coin", np.add(slime.position, (0, 0.5, 0)), size=(2, 2, 2)))
            del self.slimes[slime]
            self.level.remove(slime)

    def on_event(self, event: fpsgl.Event) -> None:
        if event.kind == "splash" or (event.kind in ("jump", "land") and self.player.mode != "swim"):
            self.effects.burst(
                "splash" if event.kind == "splash" else "dust", event.position, color=(1, 1, 1), glow=0.8
            )
        if event.kind == "land" and (node := self.level.node(event.collider)) and node.name in ("island", "islet"):
            self.checkpoint = np.add(node.position, (0, 0.1, 4.6 if node.name == "island" else 0))
        elif event.kind == "enter" and event.collider in self.coins:
            self.score += 1
            self.effects.burst("sparkle", event.collider.position)
            self.sound("coin", pitch=1 + self.score % 3 / 8)
            self.coins.remove(event.collider)
            self.level.remove(event.collider)
        elif event.kind == "enter" and event.collider in self.slimes and self.time > self.safe_until:
            self.player.velocity = np.multiply(self.player.facing, -5) + np.array([0, 6, 0])
            self.avatar.play("Hit", mask="Spine")
            self.hurt()
        elif event.kind == "enter" and event.collider is self.flag:
            self.flag.enabled, self.banked, self.safe_until = False, self.score, math.inf
            self.effects.burst("sparkle", event.collider.position, count=120, scale=2.5, seconds=1.5)
            self.sound("win")
            self.after(1.2, self.finish)

    def respawn(self) -> None:
        self.player.teleport(self.checkpoint, yaw=0, pitch=-14)
        self.hurt()

    def hurt(self) -> None:
        self.hearts, self.safe_until = self.hearts - 1, self.time + 1
        self.hud.flash()
        self.sound("hurt")
        if not self.hearts:
            self.hud.show_menu("Out of hearts", {"Try again": self.start, "Quit": self.close}, back=False)

    def finish(self) -> None:
        if self.number + 1 < len(LEVELS):
            self.start(self.number + 1)
        else:
            items = {"Play again": partial(self.start, 0), "Quit": self.close}
            self.hud.show_menu("You win!", items, f"{self.score} coins", back=False)

    def start(self, number: int | None = None) -> None:
        self.number = self.number if number is None else number
        self.banked *= self.number > 0
        self.load_level(partial(build, self.number))


def coin_places(route: list):
    """A column up each ladder, a line along each lift, an arc over each gap and a ring in each pool."""
    for (piece, start, *lifted), (next_piece, end, *_) in pairwise(route):
        if next_piece == "tower":
            yield from (np.add(end, (0, -down, 2.7)) for down in (0.5, 2, 3.5))
        elif lifted:
            yield from np.add(np.linspace(start, lifted[0], 4)[1:], (0, 1, 0))
        elif next_piece != "lift":
            way = np.subtract(end, start) * (1, 0, 1) / math.dist(start, end)
            edges = start + way * RADII.get(piece, 1), end - way * RADII.get(next_piece, 1)
            yield from np.linspace(*edges, 5)[1:-1] + np.outer((2, 2.5, 2), (0, 1, 0))
        if piece == "pool":
            yield from (np.add(start, (1.6 * math.sin(n), -2, 1.6 * math.cos(n))) for n in np.arange(5) * math.tau / 5)


if __name__ == "__main__":
    Game().run()
