import pickle
from importlib.resources import files

import numpy as np

from fpsgl import CameraSensor, Level, Mesh, Scene, load_level
from fpsgl.animation import built_in_model
from tests.level.shapes import run


def test_a_level_unpickled_from_read_only_memory_plays_on_as_the_original_does():
    level = load_level(str(files("fpsgl.assets") / "playground.glb"))
    level.scene.add(Mesh.box((1, 1, 1)), name="Copies").instances = np.zeros((2, 3))
    buffers = []
    data = pickle.dumps(level, protocol=5, buffer_callback=buffers.append)
    sent = pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])
    views = []
    for each in level, sent:
        each.add_box((1, 1, 1), np.add(each.spawn, (0, 2, -3)))
        each.scene.find("Copies").instances = np.ones((2, 3))
        run(each, 0.2)
        each.pose()
        views.append(CameraSensor(each).capture([np.add(each.spawn, (0, 2, 0))], [(0, 0, 0, 1)]).color)
    assert level.snapshot() == sent.snapshot()
    assert np.array_equal(*views)


def test_an_agent_pickled_in_mid_stride_places_its_feet_as_the_original_does():
    scene = Scene()
    scene.add(Mesh.box((12, 1, 12)), rotation=(0, 0, 0.15, 1))
    level = Level(scene)
    level.add_agent(level.navmesh.nearest((-3, 0, 0)), built_in_model(), 1.5).go_to(level.navmesh.nearest((4, 1.7, 0)))

    def walk(level):
        for _ in range(25):
            level.step(1 / 60)
            level.pose()
        return level.scene.buffers().world

    walk(level)
    assert np.array_equal(walk(pickle.loads(pickle.dumps(level))), walk(level))
