"""A scene's baked light on the GPU, for shaders/lib/probes.glsl."""

import moderngl

from fpsgl.scene.probes import LightProbes
from fpsgl.scene.values import Array

WIDTH = 2048  # as in that shader


class TexelList:
    """An integer texture that holds a list of texels, row after row."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._texture: moderngl.Texture | None = None
        self._held: Array | None = None

    def use(self, numbers: Array, unit: int) -> None:
        if numbers is not self._held:
            self._write(numbers.reshape(-1, 4))
            self._held = numbers
        assert self._texture is not None
        self._texture.use(unit)

    def _write(self, texels: Array) -> None:
        rows, rest = divmod(len(texels), WIDTH)
        if self._texture is None or self._texture.height != rows + 1:
            self.release()
            self._texture = self._ctx.texture((WIDTH, rows + 1), 4, dtype=f"{texels.dtype.kind}4")
            self._texture.filter = moderngl.NEAREST, moderngl.NEAREST
        if rows:
            self._texture.write(texels[: rows * WIDTH], (0, 0, WIDTH, rows))
        if rest:
            self._texture.write(texels[rows * WIDTH :], (0, rows, rest, 1))

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
        self._texture = self._held = None


class ProbeTextures:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._tree, self._blocks = TexelList(ctx), TexelList(ctx)

    def use(self, probes: LightProbes, tree_unit: int, blocks_unit: int, eye: Array, block: Array) -> None:
        """Uploads what has changed, binds it, and fills the probes' fields of the frame's uniform block."""
        grid = probes.grid
        self._tree.use(probes.tree, tree_unit)
        self._blocks.use(probes.blocks, blocks_unit)
        (x, y, z), (left, bottom, near), spacing = eye.tolist(), grid.origin, grid.spacing
        block["probe_eye"] = (x - left) / spacing, (y - bottom) / spacing, (z - near) / spacing, 1 / spacing
        block["probe_cubes"], block["probe_before"] = (*grid.cubes, 0), (*grid.before, 0)
        block["probe_size"] = *grid.size, 0

    def release(self) -> None:
        self._tree.release()
        self._blocks.release()
