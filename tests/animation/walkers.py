"""Characters to test with, made by altering the built-in one, and a flat world in which to watch them."""

import warnings
from functools import cache
from importlib.resources import files

import numpy as np

from fpsgl import Input, Player, Scene, World, load_scene, load_settings
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadWarning
from fpsgl.scene import Channel, Clip
from fpsgl.scene.transforms import transform

DT = 1 / 60
FORWARD = Input(move=(0, 1))
SKIN = 0.01  # the gap under a resting capsule
TOUCHING = 0.006  # metres above the floor
CORPUS_CHARACTERS = {
    "mannequin": "characters/quaternius_ual/AnimationLibrary_Godot_Standard.gltf",
    "robot": "characters/robot_expressive/RobotExpressive.glb",
    "fox": "gltf/Fox/Fox.glb",
}


def hiker(*keep):
    """The built-in character: with only the named clips, if any are named."""
    model = load_scene(files("fpsgl.assets") / "character.glb")
    model.animations = [clip for clip in model.animations if clip.name in keep or not keep]
    return model


def no_humanoid(*keep):
    """Its arms grow from its hips, so it borrows no clips."""
    model = hiker(*keep)
    for side in "LR":
        model.find(f"UpperArm.{side}").parent = model.find("Hips")
    return model


usual_hiker = cache(hiker)  # never altered, so that it is baked once


def rewritten(clip, change, name=None):
    """A clip whose every channel has the (times, values) that `change` makes of it."""
    return Clip(clip.name if name is None else name, [Channel(c.node, c.target, *change(c)) for c in clip.channels])


def travelling(clip, speed):
    """The clip with root motion in its hips."""
    return rewritten(
        clip, lambda c: (c.times, c.values + np.outer(c.times, (0, 0, speed)) if c.target == "position" else c.values)
    )


class Walker:
    """A player in third person on a wide floor, with an avatar that is posed after every tick."""

    def __init__(self, model=None, preset="orbit", world=None, start=(0, SKIN, 0), **changes):
        self.world = world = world or World()
        world.add_mesh([(-500, 0, -500), (500, 0, -500), (500, 0, 500), (-500, 0, 500)], [(0, 2, 1), (0, 3, 2)])
        settings = load_settings(preset).replace({"camera.view": "third"} | changes)
        self.scene = Scene()
        with warnings.catch_warnings(action="ignore", category=LoadWarning):
            self.avatar = Avatar(model or usual_hiker(), self.scene, settings)
        self.player = Player(world, start, self.avatar.adapt(settings))
        self.avatar.attach(self.player)
        self.settle(Input(), 0.1)

    def draw(self, alpha=1.0, dt=DT):
        self.avatar.update(self.player, self.player.camera(alpha), alpha, dt)

    def tick(self, input):
        self.world.step(DT)
        events = self.player.step(input, DT)
        self.draw()
        return events

    def run(self, input, seconds):
        for _ in range(round(seconds / DT)):
            self.tick(input)
        return self

    def settle(self, input, seconds=0.8):
        """Like `run`, but with few frames, to save time."""
        for _ in range(round(seconds / DT / 6)):
            for _ in range(6):
                self.player.step(input, DT)
            self.draw(dt=6 * DT)
        return self

    def vertices(self):
        """The surface as the renderer places it, with skin weights that sum to 1."""
        surfaces = []
        for node in self.avatar.node.walk():
            for mesh, _ in node.parts:
                matrices = node.world_matrix
                if node.skin:
                    joints, weights = mesh.influences
                    matrices = np.einsum("vj,vjab->vab", weights, node.skin.matrices()[joints])
                surfaces.append(transform(mesh.vertices[:, None], matrices)[:, 0])
        return np.concatenate(surfaces)

    def body(self):
        """The surface, from the ground under the capsule."""
        return self.vertices() - self.player.position + (0, SKIN, 0)

    def bone(self, name):
        return np.subtract(self.scene.find(name).world_position, self.avatar.node.position)

    def soles(self):
        """Which vertices are under the feet, for a character that is standing."""
        return np.flatnonzero(self.body()[:, 1] < 0.06)

    def slide(self, input, soles):
        """The speed of the lowest vertex while it touches the floor, over a cycle, as a share of the body's."""
        self.settle(input)
        frames, phases = [], []
        while len(phases) < 2 or np.sum(np.diff(phases) % 1) < 1:
            self.player.step(input, DT)
            for alpha in (0.5, 1.0) if self.player.animation().speed > 3 else (1.0,):
                self.draw(alpha, DT / 2)
                motion = self.player.animation(alpha)
                frames.append(np.vstack([self.vertices()[soles], motion.position]))
                phases.append(motion.phase)
        frames = np.array(frames)
        moves = np.linalg.norm(np.diff(frames, axis=0)[..., ::2], axis=2)
        heights = np.maximum(frames[1:, :-1, 1], frames[:-1, :-1, 1])
        slides = np.take_along_axis(moves, heights.argmin(axis=1)[:, None], axis=1)[:, 0] / moves[:, -1]
        planted = heights.min(axis=1) < TOUCHING
        assert planted.mean() > 0.12, "the feet hardly touch the floor"
        assert heights.min() > -0.02, "a foot sinks into the floor"
        return slides[planted].mean()
