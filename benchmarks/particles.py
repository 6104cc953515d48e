"""CPU time for a frame of 50,000 particles that move: `python -m benchmarks.particles`.

Beside them are the same points as instances of a mesh, which is the other way to draw them.
"""

import time
from collections.abc import Callable

import numpy as np

from fpsgl import Camera, Material, Mesh, Scene
from fpsgl.render import Renderer

COUNT, SIZE, FRAMES, WIDTH = 50_000, (640, 360), 20, 0.05
CAMERA = Camera.look_at((0, 0, 14), (0, 0, 0))
POINTS = np.random.default_rng(0).uniform(-5, 5, (COUNT, 3))
Step = Callable[[int], object]


def from_arrays(**options: object) -> Callable[[Scene], Step]:
    def make(scene: Scene) -> Step:
        cloud = scene.effects.add_particles(POINTS, sizes=WIDTH, **options)
        return lambda frame: setattr(cloud, "positions", POINTS + frame / 100)

    return make


def burst(scene: Scene) -> Step:
    scene.effects.burst("debris", POINTS, count=1, seconds=99, speed=1, gravity=1, size=WIDTH, glow=1)
    return lambda _: scene.effects.update(1 / 60)


def instances(scene: Scene) -> Step:
    card = Mesh(np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * WIDTH / 2, [(0, 1, 2), (0, 2, 3)])
    node = scene.add(card, Material(unlit=True, alpha=0.5), casts_shadow=False)
    return lambda frame: setattr(node, "instances", POINTS + frame / 100)


def milliseconds(step: Step) -> float:
    times = []
    for frame in range(FRAMES):
        start = time.process_time()
        step(frame)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


CASES = {
    "From arrays, additive": from_arrays(additive=True),
    "From arrays, sorted": from_arrays(),
    "From arrays, sorted and lit": from_arrays(glow=0),
    "A burst, sorted": burst,
    "Blended mesh instances": instances,
    "An empty scene": lambda _: lambda _: None,
}

if __name__ == "__main__":
    with Renderer(quality="low") as renderer:
        print(f"{renderer.ctx.info['GL_RENDERER']}\n| Milliseconds of CPU | Update | With drawing |\n|---|---|---|")
        for name, make in CASES.items():
            scene = Scene()
            step = make(scene)
            whole = milliseconds(lambda frame: (step(frame), renderer.capture(scene, CAMERA, SIZE)))  # noqa: B023
            print(f"| {name} | {milliseconds(step):.2f} | {whole:.0f} |")
