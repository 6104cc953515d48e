"""The order of a bake: lay out probes, light them directly, bounce, and refine where it is noisy."""

import math
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from fpsgl._core import ProbeBaker, pack_probes, sample_probes
from fpsgl.lighting.grid import HEADROOM, Plan, plan_grid
from fpsgl.lighting.soup import Part, Soup, collect_parts, still_nodes
from fpsgl.lighting.sources import CUBE_NORMALS, Sources
from fpsgl.scene import Node, Scene, values
from fpsgl.scene.probes import LightProbes
from fpsgl.scene.values import Array, Numbers

RAYS, RAYS_A_SAMPLE = 9_000_000, 80  # the most in all, and for each sample, at a detail of 1
EVEN_NEED = 16  # as in core/lighting/filtering.pxd
BOUNCE_SHARE, FEWEST_BOUNCES, MOST_BOUNCES = 0.25, 8, 24  # passes that only carry the light further
REFINEMENTS = 0, 0.2, 0.25, 0.25, 0.3  # shares of the other rays; each pass is a bounce too
FIRST_RAYS, ENOUGH_RAYS = 3, 120  # for a sample: to measure its noise, and in all if that is as large as its light
DENOISING = 3
# Items between chances to stop. Each chance takes the GIL, which a thread that draws may hold for most of a frame.
LAYOUT_STEP = TRACE_STEP = 16_384


class Layout(NamedTuple):
    plan: Plan
    tree: Array
    corners: Array  # [regions, 8] probes
    anchors: Array  # [regions, 3] points, in spacings past the origin

    def probes(self, light: Array, other: Array | None = None, share: float = 0) -> LightProbes:
        """From [probes, 6, 4] floats, mixed with a share of others."""
        blocks = pack_probes(self.corners, light, light if other is None else other, share)
        return LightProbes(self.plan.grid, self.tree, blocks)

    def resample(self, probes: LightProbes) -> Array:
        """Another bake's light, at each of this one's probes."""
        places = np.empty((self.corners.max() + 1, 3))
        for probes_there in self.corners.T:
            places[probes_there] = self.anchors
        places = places * self.plan.grid.spacing + self.plan.grid.origin
        light = np.empty((len(places), 6, 4), "f4")
        for face, normal in enumerate(CUBE_NORMALS):
            light[:, face] = sample_probes(probes, places, np.tile(normal, (len(places), 1)))
        return light


def bake_lighting(
    scene: Scene,
    *,
    focus: Numbers | None = None,
    exclude: Iterable[Node] = (),
    detail: float = 1.0,
    threads: int | None = None,
) -> LightProbes:
    """Traces the light of the sky, of emissive surfaces and of every bounce, and sets it as `scene.probes`.

    A large level gets its finest probes round `focus`. Skinned and animated nodes, and those in `exclude`, are lit
    but neither block nor give light. `detail` scales the number of probes and rays, and so the time and memory.
    """
    nodes = still_nodes(values.instance_of(Scene)(scene, "scene"), map(_node, exclude))
    focus = None if focus is None else values.vector(focus, "focus")
    threads = int(values.between(1, 256)(os.cpu_count() or 1 if threads is None else threads, "threads"))
    detail = values.between(0.01, 16)(detail, "detail")
    *_, (layout, light) = bake(collect_parts(scene, nodes), Sources(scene, nodes), focus, detail, threads)
    scene.probes = layout.probes(light)
    return scene.probes


def _node(node: Node) -> Node:
    values.instance_of(Node)(node, "each of exclude")
    return node


def bake(
    parts: list[Part],
    sources: Sources,
    focus: Numbers | None,
    detail: float,
    threads: int,
    check: Callable[[], None] = lambda: None,
    preview: bool = False,
) -> Iterator[tuple[Layout, Array]]:
    """Yields each probe's light at the end, and with `preview` once before. `check` is called often, and may raise."""
    soup = Soup(parts, np.reshape([lamp.position for lamp in sources.lamps if lamp.position], (-1, 3)))
    check()
    plan = plan_grid(soup, focus, detail)
    grid = plan.grid
    sky, glare = sources.sky_and_glare()
    soup.place(np.array(grid.origin), grid.spacing, sky.mean())
    lamps = np.array([lamp.row(grid) for lamp in sources.lamps])
    baker = ProbeBaker(grid, soup, lamps, sky, glare, min(math.ceil(HEADROOM / grid.spacing), 8))
    del soup
    while not baker.lay_out(LAYOUT_STEP):
        check()
    tree, corners, anchors = baker.layout()
    layout = Layout(plan, tree, corners, anchors)
    for is_final in _trace(baker, detail, threads, check):
        if is_final or preview:
            light = baker.light()
            if is_final:
                del baker
            yield layout, light


def _trace(baker: ProbeBaker, detail: float, threads: int, check: Callable[[], None]) -> Iterator[bool]:
    on_surfaces, samples = baker.sample_counts
    rays = min(RAYS * detail, RAYS_A_SAMPLE * max(detail, 0.25) * max(samples, 1000))
    bounces = min(max(int(BOUNCE_SHARE * rays / (on_surfaces + 1)), FEWEST_BOUNCES), MOST_BOUNCES)

    def trace(count: int, rays_a_need: float, seed: int) -> None:
        def some(start: int) -> None:
            check()
            baker.trace(start, min(start + TRACE_STEP, count), rays_a_need, seed)

        # An interrupt cancels the steps that have not begun.
        with ThreadPoolExecutor(threads, "fpsgl-bake") as pool:
            list(pool.map(some, range(0, count, TRACE_STEP)))

    trace(on_surfaces, 0, 0)
    baker.average(is_direct=True, forget=True)
    for bounce in range(bounces):
        trace(on_surfaces, 1 / EVEN_NEED, bounce)
        baker.average(forget=True)
    rays, enough = (
        max(rays - bounces * on_surfaces - FIRST_RAYS * samples, 4 * samples),
        ENOUGH_RAYS * detail / EVEN_NEED,
    )
    for number, share in enumerate(REFINEMENTS, 1):
        rays_a_need = FIRST_RAYS / EVEN_NEED if number == 1 else share * min(rays / baker.weigh_needs(), enough)
        trace(samples, rays_a_need, bounces + number)
        baker.average()
        shows = number in (2, len(REFINEMENTS))
        for _ in range(DENOISING if shows else 1):
            check()
            baker.denoise()
        if shows:
            yield number == len(REFINEMENTS)
