"""Sorts and draws the quads of particles, sprites and labels."""

from typing import NamedTuple

import moderngl
import numpy as np

from fpsgl.render.device import DATA_TEXTURE_WIDTH, LIT_OVER, Device, Unit, VertexArrays, refill
from fpsgl.render.programs import ShaderVariant
from fpsgl.render.resources import Owner
from fpsgl.scene import Texture
from fpsgl.scene.effects import quads
from fpsgl.scene.values import Array, Numbers, every

ROWS_A_LINE = DATA_TEXTURE_WIDTH * 4 // quads.COLUMNS  # of the data texture
MOST_ROWS = 1 << 20  # in one upload
MOST_RUNS = 512  # of one image each; beyond it, quads are sorted by image within slices of depth
SLICES = 32
IMAGE_UNIT = 2
LIGHTING = ("SHADOW_TAPS", "CASCADES", "LAMP_SHADOWS", "PROBES")  # the mesh shader's defines that apply here


class SpriteQueue(NamedTuple):
    """In the order to draw."""

    rows: Array
    image_of: Array
    images: list[Texture]

    def only(self, chosen: Array) -> "SpriteQueue":
        return SpriteQueue(self.rows[chosen], self.image_of[chosen], self.images)


def sorted_queue(groups: list[quads.Quads], forward: Numbers) -> SpriteQueue:
    """Back to front, unless they all only add light."""
    numbers = {image: number for number, image in enumerate(dict.fromkeys(group.image for group in groups))}
    rows = np.concatenate([group.rows for group in groups]) if groups[1:] else groups[0].rows
    image_of = np.array([numbers[group.image] for group in groups]).repeat([len(group.rows) for group in groups])
    if every(rows[:, quads.BLEND] == quads.ADDITIVE):
        order = image_of.argsort(kind="stable") if len(numbers) > 1 else None
    else:
        with np.errstate(invalid="ignore", over="ignore"):
            order = (rows[:, quads.POSITION] @ np.array([-part for part in forward], "f4")).argsort()
        most = max(MOST_RUNS, SLICES * len(numbers))
        if len(numbers) > 1 and len(order) > most and np.count_nonzero(np.diff(image_of[order])) > most:
            order = order[np.lexsort((image_of[order], np.arange(len(order)) * SLICES // len(order)))]
        if not every(hides := rows[:, quads.BLEND] != quads.ON_TOP):
            order = order[np.argsort(~hides[order], kind="stable")]
    rows = np.ascontiguousarray(rows)
    if order is not None:
        rows, image_of = rows.take(order, axis=0), image_of[order]
    return SpriteQueue(rows, image_of, list(numbers))


class SpritePainter(Owner):
    """Vertices fetch their rows from a texture, because a software rasteriser is slow to start each instance."""

    def __init__(self, device: Device) -> None:
        self._device, self._capacity = device, 0
        self._indices = self.own(device.ctx.buffer(reserve=24))
        self._arrays = self.own(VertexArrays(device.ctx, [], self._indices))
        self._rows: moderngl.Texture | None = None

    def draw(self, queue: SpriteQueue, shading: tuple[str, ...], pixel: float, **depth: object) -> None:
        """With `depth` and `lens` it tests depth itself, softly. `shading` has the mesh shader's defines."""
        ctx, defines = self._device.ctx, [f"DATA_TEXTURE_WIDTH {DATA_TEXTURE_WIDTH}"]
        if not every(queue.rows[:, quads.GLOW] != 0):
            defines += ["LIT", *(define for define in shading if define.startswith(LIGHTING))]
        variant = ShaderVariant("sprite", "sprite", (*defines, *["READS_DEPTH"] * bool(depth)))
        ctx.enable_only(moderngl.BLEND if depth else moderngl.BLEND | moderngl.DEPTH_TEST)
        ctx.blend_func = LIT_OVER  # type: ignore[assignment]
        for first in range(0, len(queue.rows), MOST_ROWS):
            rows, image_of = queue.rows[first : first + MOST_ROWS], queue.image_of[first : first + MOST_ROWS]
            program = self._device.program(variant, rows=self._upload(rows), pixel=pixel, **depth)
            for unit in Unit.shadow_map, Unit.lamp_shadow_map, Unit.probe_tree, Unit.probe_blocks:
                program.set(unit.name, unit)
            program.set("image", IMAGE_UNIT)
            starts = [0, *((image_of[1:] != image_of[:-1]).nonzero()[0] + 1).tolist()]
            numbers, array, bound = image_of.take(starts).tolist(), self._arrays[program], None
            images = {number: self._device.textures.sampled(queue.images[number], True) for number in set(numbers)}
            for number, start, end in zip(numbers, starts, [*starts[1:], len(rows)], strict=True):
                image, sampler = images[number]
                image.use(IMAGE_UNIT)
                if sampler is not bound:
                    (bound := sampler).use(IMAGE_UNIT)
                array.render(moderngl.TRIANGLES, 6 * (end - start), 6 * start)

    def _upload(self, rows: Array) -> moderngl.Texture:
        if self._rows is None or len(rows) > self._capacity:
            self._release_rows()
            capacity = max(1 << (len(rows) - 1).bit_length(), ROWS_A_LINE)
            refill(self._indices, (4 * np.arange(capacity)[:, None] + (0, 1, 2, 2, 1, 3)).astype("u4"))
            self._rows, self._capacity = self._device.data_texture(4 * capacity), capacity
        lines, rest = divmod(len(rows), ROWS_A_LINE)
        if lines:
            self._rows.write(rows[: len(rows) - rest], (0, 0, DATA_TEXTURE_WIDTH, lines))
        if rest:
            self._rows.write(rows[-rest:], (0, lines, 4 * rest, 1))
        return self._rows

    def _release_rows(self) -> None:
        if self._rows is not None:
            self._rows.release()
        self._rows = None

    def release(self) -> None:
        self._release_rows()
        super().release()
