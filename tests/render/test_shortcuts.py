"""What the renderer skips or keeps from frame to frame must not change the picture."""

import numpy as np
import pytest

from fpsgl import Camera, Light, Material, Mesh, Shader
from fpsgl.render import batch, meshes
from tests.render.studio import ABOVE, SIZE, card, colors, floored, void


def clutter(dice, count):
    scene = floored()
    shapes = [Mesh.box(), Mesh.cylinder(segments=5), card(), Mesh.sphere()]
    materials = [Material(grid=False), Material(grid=False, double_sided=True)]
    for number in range(count):
        scene.add(
            shapes[number % 3 if number % 50 else 3],
            materials[number % 6 == 2],
            position=dice.uniform(-12, 12, 3),
            rotation=dice.normal(size=4),
            scale=dice.uniform(0.1, 1, 3) * (1, 1, -1 if number % 7 == 0 else 1),
        )
    return scene


def test_open_and_inside_out_meshes_cast_shadows_with_both_sides(renderer):
    cube = Mesh.box()
    kinds = {cube: True, card(): False, Mesh(cube.vertices, cube.indices[:, ::-1]): False}
    kinds[Mesh(cube.vertices, cube.indices[4:])] = False
    for mesh, is_convex in kinds.items():
        uploaded = meshes.GpuMesh(renderer._device, mesh)
        assert uploaded.is_convex == is_convex
        uploaded.release()


def test_a_scene_edited_between_frames_looks_like_a_fresh_copy(renderer):
    dice, scene = np.random.default_rng(2), floored()
    for x in -6, 6:  # these keep the scene's bounds, and so its shadow maps, in place
        scene.add(Mesh.box(), position=(x, 3, 0))

    def spawn():
        material = Material(dice.uniform(0, 1, 3), grid=False)
        return scene.add(Mesh.box(dice.uniform(0.3, 1, 3)), material, position=dice.uniform((-3, 0, -3), (3, 2, 3)))

    nodes = [spawn() for _ in range(30)]
    edits = [
        lambda node: nodes.append(spawn()),
        lambda node: (scene.remove(node), nodes.remove(node)),
        lambda node: setattr(node, "mesh", Mesh.box(dice.uniform(0.3, 1, 3))),
        lambda node: setattr(node, "mesh", Mesh.sphere(0.4, 8)),
        lambda node: setattr(node, "material", nodes[0].material),
        lambda node: setattr(node, "visible", not node.visible),
        lambda node: setattr(node, "position", dice.uniform(0, 2, 3)),
        lambda node: setattr(node, "instances", dice.uniform(-0.5, 0.5, (dice.integers(3), 3))),
        lambda node: setattr(node, "light", None if node.light else Light(intensity=1)),
        lambda node: setattr(node.material, "roughness", dice.uniform(0.2, 1)),
        lambda node: setattr(node.material, "color", dice.uniform(0, 1, 3)),
    ]
    colors(renderer, scene, ABOVE)
    for start in range(len(edits)):
        for edit in (edits * 2)[start : start + 3]:
            edit(nodes[dice.integers(len(nodes))])
            edited = colors(renderer, scene, ABOVE)
        copy = void()
        copy.add_scene(scene)
        assert np.abs(edited - colors(renderer, copy, ABOVE)).max() <= 1
        colors(renderer, scene, ABOVE)


def test_removing_a_still_node_redraws_only_the_shadows_near_it(renderer):
    scene = floored()
    nodes = [scene.add(Mesh.box(), position=(x, 0.5, z)) for x in range(-9, 10, 3) for z in range(-9, 10, 3)]
    colors(renderer, scene, ABOVE)
    at_first = renderer.stats.triangles
    scene.remove(nodes[24])
    colors(renderer, scene, ABOVE)
    assert renderer.stats.triangles < at_first / 4


def test_boxes_of_any_size_share_a_call_and_look_like_their_own_meshes(renderer):
    stretched, own = void(sun_intensity=0), void(sun_intensity=0)
    for x, size in enumerate([(0.5, 2, 1), (0.8, 0.3, 3), (1, 1, 1)]):
        box, placement = Mesh.box(size), {"position": (2 * x - 2, 0, 0), "rotation": (0.1, 0.2, 0.3, 1)}
        stretched.add(box, Material(grid=True), **placement)
        own.add(Mesh(box.vertices, box.indices, normals=box.normals), Material(grid=True), **placement)
    picture = colors(renderer, stretched, ABOVE)
    assert renderer.stats.draw_calls == 1
    assert np.abs(picture - colors(renderer, own, ABOVE)).max() <= 1


def test_a_shader_sees_a_box_at_its_own_size(renderer):
    scene = void()
    lift = Shader(source="void vertex(inout Vertex v) { v.position.y += 1.0; }")
    scene.add(Mesh.box((2, 0.2, 2)), Material(shader=lift))
    assert renderer.capture(scene, ABOVE, SIZE).depth[32, 32] == pytest.approx(2.9, abs=1e-3)


def test_leaving_out_the_backs_of_convex_casters_changes_no_shadow(renderer, monkeypatch):
    camera, pictures = Camera.look_at((20, 25, 20), (0, 0, 0)), []
    for many in 256, 1 << 30:
        monkeypatch.setattr(batch, "MANY_COPIES", many)
        pictures.append(colors(renderer, clutter(np.random.default_rng(3), 2400), camera))
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).mean() < 0.002
