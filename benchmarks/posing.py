"""CPU time to pose characters for a frame: `python -m benchmarks.posing [CHARACTER.glb ...]`.

It covers all that a frame does before GL: sampling, blending, the scene's world matrices and the skins' joint matrices.
Panda3D's `Actor` does the same for the same file, if `panda3d` and `panda3d-gltf` are installed.
"""

import argparse
import time
import warnings
from collections.abc import Callable
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from fpsgl import Animator, Input, Mesh, Player, Scene, World, load_scene, load_settings
from fpsgl.animation import AnimatedCharacter, LocomotionParameters, animate_all
from fpsgl.control.animator import Avatar
from fpsgl.errors import LoadWarning

HIKER = Path(str(files("fpsgl.assets") / "character.glb"))
FRAME, COPIES, FRAMES = 1 / 60, 200, 120
# Each input is held for half a second. Much of the route is spent in cross-fades, which cost the most.
ROUTE = [
    Input(),
    Input(move=(0, 1)),
    Input(move=(0, 0.45), run=True, look=(2, 0)),
    Input(move=(0, 1), run=True, jump=True),
    Input(),
    Input(move=(0, 0.7), crouch=True),
]
LAPS = 5
Frame = Callable[[int], object]


def with_joints(scene: Scene, pose: Frame) -> Frame:
    skins = {node.skin for node in scene.nodes if node.skin}
    return lambda frame: (pose(frame), [skin.matrices() for skin in skins])


def walkers(turn: float) -> Frame:
    """Each is at its own speed between a walk and a jog, and turns by so many degrees a frame."""
    model, scene = load_scene(HIKER), Scene()
    crowd = [AnimatedCharacter(model, scene) for _ in range(COPIES)]
    for each in crowd:
        each.fit(1.8)
    speeds = np.linspace(1.6, 3, COPIES).tolist()
    motions = [
        [LocomotionParameters((x, 0, -speed * FRAME * frame), turn * frame, speed) for x, speed in enumerate(speeds)]
        for frame in range(FRAMES)
    ]
    return with_joints(scene, lambda frame: animate_all(crowd, motions[frame], FRAME))


def animators() -> Frame:
    model, scene = load_scene(HIKER), Scene()
    crowd = [Animator(scene.add_scene(model)) for _ in range(COPIES)]
    for each in crowd:
        each.play("Walk", loop=True)
        each.play("Jog", loop=True, mask="Hips", weight=0.5)

    def pose(_: int) -> None:
        for each in crowd:
            each.update(FRAME)

    return with_joints(scene, pose)


def panda_actors() -> Frame:
    import gltf
    from direct.actor.Actor import Actor
    from panda3d.core import ClockObject, Filename, NodePath

    first, clock = (
        Actor(NodePath(gltf.load_model(Filename.from_os_specific(str(HIKER))))),
        ClockObject.get_global_clock(),
    )
    clock.set_mode(ClockObject.M_non_real_time)
    clock.set_dt(FRAME)
    crowd = [Actor(other=first) for _ in range(COPIES)]
    for actor in crowd:
        actor.setBlend(animBlend=True, frameBlend=True)
        for clip in "Walk", "Jog":
            actor.setControlEffect(clip, 0.5)
            actor.loop(clip)
    bundles = [actor.getPartBundle("modelRoot") for actor in crowd]  # quicker than `Actor.update`

    def pose(_: int) -> object:
        clock.tick()
        if not all([bundle.update() for bundle in bundles]):  # noqa: C419 (every one must run)
            raise RuntimeError("an actor did not move")
        return crowd

    return pose


def crowds() -> None:
    rivals = {"`animate_all`, walking": walkers(0), "`animate_all`, walking and turning": walkers(1)}
    rivals["`Animator.update`, two clips"] = animators()
    if find_spec("panda3d") and find_spec("gltf"):
        rivals["Panda3D's `Actor`, two clips"] = panda_actors()
    costs: dict[str, list[float]] = {name: [] for name in rivals}
    for frame in range(FRAMES):
        for name, pose in rivals.items():
            start = time.thread_time()
            pose(frame)
            costs[name].append(time.thread_time() - start)
    print(f"| {COPIES} hikers, without IK | A character | A frame |\n|---|--:|--:|")
    for name, times in costs.items():
        print(f"| {name} | {np.median(times) / COPIES * 1e6:.1f} µs | {np.median(times) * 1e3:.1f} ms |")


def one_avatar(path: Path, foot_ik: bool) -> tuple[float, float, float]:
    """Seconds for a frame's median, for making it, and for making another."""
    model, scene, world = load_scene(path), Scene(), World()
    settings, floor = load_settings("orbit").replace({"animation.foot_ik": foot_ik}), Mesh.plane((2000, 2000))
    world.add_mesh(floor.vertices, floor.triangles)
    start = time.thread_time()
    avatar = Avatar(model, scene, settings)
    baked = time.thread_time()
    Avatar(model, Scene(), settings)
    copied = time.thread_time()
    player = Player(world, (0, 0, 0), settings)
    avatar.attach(player)
    pose, costs = with_joints(scene, lambda _: avatar.update(player, camera, 0.5, FRAME)), []
    for input in [input for input in ROUTE for _ in range(30)] * LAPS:
        player.step(input, FRAME)
        camera, before = player.camera(0.5), time.thread_time()
        pose(0)
        costs.append(time.thread_time() - before)
    return float(np.median(costs)), baked - start, copied - baked


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("characters", nargs="*", type=Path, help="rigged glTF files, measured after the built-in one")
    paths = [HIKER, *parser.parse_args().characters]
    warnings.simplefilter("ignore", LoadWarning)
    crowds()
    print("\n| One `Avatar` | Without IK | With foot IK | Baking, once | Another copy |\n|---|--:|--:|--:|--:|")
    for path in paths:
        (plain, _, _), (planted, baking, copying) = one_avatar(path, False), one_avatar(path, True)
        print(
            f"| {path.name} | {plain * 1e6:.0f} µs | {planted * 1e6:.0f} µs | {baking:.1f} s | {copying * 1e3:.0f} ms |"
        )
