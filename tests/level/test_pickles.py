import pickle
from importlib.resources import files

import numpy as np

from fpsgl import CameraSensor, Mesh, load_level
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
