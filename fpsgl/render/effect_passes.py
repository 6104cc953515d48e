"""The passes that draw a scene's effects and the camera's view model."""

import moderngl
import numpy as np

from fpsgl.render.batch import MeshPass
from fpsgl.render.grid import Grid
from fpsgl.render.pass_context import PassContext
from fpsgl.render.sorting import back_to_front
from fpsgl.render.sprites import SpriteQueue, sorted_queue
from fpsgl.render.view_model import ViewModelQueues
from fpsgl.scene import Camera, Scene
from fpsgl.scene.effects import Effects, quads
from fpsgl.scene.values import Array
from fpsgl.scene.view_model import SHRINK

DECAL_OFFSET = -1.0, -4.0  # polygon offset
MOST_PANE_TESTS = 200_000  # of a quad against a transparent thing, in one frame


def decal_pass(c: PassContext) -> None:
    if not isinstance(decals := _effects(c).decal_scene(), Scene):
        return
    submitter, canvas = c.submitter_for(decals), _without_ids(c)
    shading = c.shading.plus("HAS_SSAO") if c.quality.ambient_occlusion else c.shading
    c.ctx.enable_only(moderngl.DEPTH_TEST | moderngl.BLEND)
    canvas.depth_mask, c.ctx.polygon_offset = False, DECAL_OFFSET
    submitter.draw(submitter.scene.visible.nonzero()[0], shading._replace(blends=True))
    canvas.depth_mask, c.ctx.polygon_offset = True, (0.0, 0.0)
    c.canvas.use()


def far_sprite_pass(c: PassContext) -> None:
    """Draws the quads that are behind glass or water, so that it tints and bends them. The rest wait."""
    if not (groups := [group for group in _effects(c).quads(c.eye) if len(group.rows)]):
        return
    c.sprites = queue = sorted_queue(groups, c.camera.forward)
    if len(c.transparent) and (behind := _behind_transparent(c, queue.rows)).any():
        c.sprites = None if behind.all() else queue.only(~behind)
        _draw_in_canvas(c, queue.only(behind), c.camera)
        c.canvas.use()


def view_model_pass(c: PassContext) -> None:
    if not (held := c.view_model):
        return
    held.bind_lens()
    _draw_whole(c, held, c.shading._replace(grid=Grid.ALWAYS))
    if groups := [group for group in held.model.effects.quads(np.zeros(3)) if len(group.rows)]:
        queue, matrix = sorted_queue(groups, (0, 0, -1)), held.model.placement(c.camera)
        rows = queue.rows
        rows[:, quads.POSITION] = rows[:, quads.POSITION] @ matrix[:3, :3] + matrix[3, :3]
        is_flat = rows[:, quads.FACING, None] == quads.FLAT  # its axis is a unit normal
        rows[:, quads.AXIS] = rows[:, quads.AXIS] @ matrix[:3, :3] / np.where(is_flat, SHRINK, 1)
        rows[:, quads.SIZE] *= SHRINK
        _draw_in_canvas(c, queue, held.lens)
    c.bind_lens()
    c.canvas.use()


def near_sprite_pass(c: PassContext) -> None:
    """After the MSAA resolve, when depth can be read: quads fade into surfaces, and are shaded once a pixel."""
    if c.sprites is not None:
        c.targets.light_alone.use()
        lens = c.camera.near, c.camera.far, float(c.camera.ortho_height is not None)
        c.overlay.sprites.draw(c.sprites, c.shading.defines, _pixel(c, c.camera), depth=c.targets.depth, lens=lens)


def _effects(c: PassContext) -> Effects:
    effects = c.scene.effects()
    assert effects is not None
    return effects


def _without_ids(c: PassContext) -> moderngl.Framebuffer:
    """A capture's depths and ids are of the scene's own nodes."""
    canvas = c.canvas if c.targets.samples else c.targets.picture
    canvas.use()
    return canvas


def _draw_whole(c: PassContext, held: ViewModelQueues, shading: MeshPass) -> None:
    submitter, scene, blended, canvas = held.submitter, held.submitter.scene, held.blended, _without_ids(c)
    c.ctx.enable_only(moderngl.DEPTH_TEST)
    submitter.draw(held.opaque, shading)
    if len(blended):
        submitter.draw(blended[scene.may_be_opaque[blended]], shading.plus("OPAQUE_TEXELS"))
    c.ctx.enable(moderngl.BLEND)
    submitter.draw(held.faded, shading._replace(blends=True))
    if len(blended):
        if scene.refracts[blended].any():
            c.copy_behind_glass(blurs=True)
            canvas.use()
        canvas.depth_mask = False
        items, ranges = back_to_front(scene, blended, np.zeros(3))
        submitter.draw(items, shading._replace(blends=True), ranges)
        canvas.depth_mask = True


def _draw_in_canvas(c: PassContext, queue: SpriteQueue, camera: Camera) -> None:
    canvas = _without_ids(c)
    canvas.depth_mask = False
    c.overlay.sprites.draw(queue, c.shading.defines, _pixel(c, camera))
    canvas.depth_mask = True
    c.ctx.enable_only(moderngl.DEPTH_TEST)


def _pixel(c: PassContext, camera: Camera) -> float:
    return 2 * camera.reach(1)[1] / c.targets.size[1]


def _behind_transparent(c: PassContext, rows: Array) -> Array:
    """Whether the way from the eye to each quad enters the box of a transparent thing: of the largest, if many."""
    centres, halves = c.scene.centres[c.transparent] - c.sorting_eye, c.scene.halves[c.transparent]
    apparent = (halves * halves).sum(axis=1) / ((centres * centres).sum(axis=1) + 1e-9)
    outside = np.flatnonzero((np.abs(centres) > halves).any(axis=1))
    chosen = outside[np.argsort(-apparent[outside])[: max(MOST_PANE_TESTS // len(rows), 1)]]
    low, high = (centres - halves)[chosen, :, None].astype("f4"), (centres + halves)[chosen, :, None].astype("f4")
    with np.errstate(all="ignore"):
        inverse = 1 / (np.ascontiguousarray(rows[:, quads.POSITION].T) + (c.eye - c.sorting_eye).astype("f4")[:, None])
        first, second = low * inverse, high * inverse
        enters, leaves = np.minimum(first, second).max(axis=1), np.maximum(first, second).min(axis=1)
    crosses = ((enters <= leaves) & (enters > 0) & (enters < 1)).any(axis=0)
    return np.asarray(crosses & (rows[:, quads.BLEND] != quads.ON_TOP))
