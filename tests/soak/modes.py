"""A player with every movement mode, among clutter, ladders and water, and the rules that it must keep."""

from dataclasses import dataclass

import numpy as np

import fpsgl
from fpsgl.control import PRESETS
from tests.core import brute_force
from tests.core.geometry import about_y, block, cube, matrix, mesh, rubble

MAX_DEPTH = 0.001
TICKS = 900
SETTINGS = [fpsgl.load_settings(name).replace({"mantle.height": 1.3, "air.jumps": 2}) for name in PRESETS]


@dataclass
class Lunge(fpsgl.MovementMode):
    name = "lunge"
    ticks: int = 0

    def starts(self, player, input):
        self.ticks = 5
        return "lunge" in input.actions and input.jump

    def step(self, player, input, dt):
        self.ticks -= 1
        return np.multiply(player.move_direction(input, along_view=True), 40) if self.ticks else None


class ModeTrial:
    def __init__(self, seed):
        self.name, self.modes = f"ModeTrial({seed})", set()
        self.rng = rng = np.random.default_rng(seed)
        self.world = world = fpsgl.World()
        parts = [block((-5, 5), (0, 7), (-5, 5)), rubble(rng, 15, 5, 4).reshape(-1, 3, 3)]
        for _ in range(5):
            half, centre = rng.uniform((0.2, 1, 0.01), (1.5, 4, 0.1)), rng.uniform((-4, 1, -4), (4, 3, 4))
            rotation = np.add(about_y(rng.uniform(0, 360)), rng.normal(0, rng.choice([0, 0.2]), 4))
            parts.append(cube(half) @ matrix(rotation).T + centre)
            world.add_trigger(2 * half, centre, rotation=rotation, kind="ladder")
        vertices, triangles = mesh(*parts)
        self.triangles = vertices[triangles].astype(float)
        world.add_mesh(vertices, triangles)
        world.add_trigger((rng.uniform(4, 20), rng.uniform(0.1, 7), 10), (-5, 0, 0), kind="water")
        self.player = fpsgl.Player(world, (0, 5, 0), SETTINGS[rng.integers(len(SETTINGS))])
        self.player.add_mode(Lunge())
        self.dt = 1 / int(rng.choice([20, 60, 60, 144]))

    def play(self, inputs):
        """For each tick: the foot, the capsule, the mode, and whether it was crushed."""
        player, body, story = self.player, self.player.character, []
        for input in inputs:
            player.step(input, self.dt)
            story.append((player.position, (body.radius, body.height), player.mode, body.crushed))
        return story

    def run(self):
        """What first went wrong, or None."""
        rng, inputs = self.rng, []
        while len(inputs) < TICKS:
            run, jump, crouch, lunge = rng.random(4) < (0.4, 0.5, 0.1, 0.1)
            move, actions = rng.uniform((-1, -0.3), (1, 1)), ["lunge"] * int(lunge)
            look = rng.normal(0, 60), rng.normal(0, 30) - self.player.pitch
            inputs.append(fpsgl.Input(move, run, jump, crouch, look=look, actions=actions))
            inputs += [fpsgl.Input(move, run, False, crouch)] * rng.integers(5, 60)
        story = self.play(inputs[: TICKS // 2])
        saved, rest = self.player.snapshot(), self.play(inputs[TICKS // 2 :])
        self.player.restore(saved)
        if self.play(inputs[TICKS // 2 :]) != rest:
            return "goes another way after a restore"
        feet, capsules, modes, crushed = map(np.array, zip(*story, *rest, strict=True))
        self.modes = set(modes.tolist())
        if crushed.any():  # it was put where there is no room
            return None
        for capsule in np.unique(capsules, axis=0):
            if (
                brute_force.capsule_depths(feet[(capsules == capsule).all(axis=1)], *capsule, self.triangles).max()
                > MAX_DEPTH
            ):
                return "is inside the level"
        if (np.abs(feet[:, ::2]) > 5).any() or not 0 < feet[:, 1].min() < feet[:, 1].max() < 7:
            return "leaves a sealed room"
        climbing = np.isin(modes[1:], ("climb", "mantle"))
        if (np.linalg.norm(np.diff(feet, axis=0), axis=1)[climbing] > 6 * self.dt + 0.4).any():
            return "is thrown by a climb"
        return None
