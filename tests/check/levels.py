"""Small levels built of named boxes, and what the check says of them."""

import numpy as np

import fpsgl
from fpsgl.check.findings import find_all
from fpsgl.check.reach import reach_of
from fpsgl.check.summary import summarise
from fpsgl.scene import Channel, Clip


def quiet(activity, fraction):
    pass


class Site:
    """A walled yard from x = 0 to `length`, 4 m across, with the spawn at its low end."""

    def __init__(self, length=12.0, floor=True, walls=6.0):
        self.scene = fpsgl.Scene()
        self.scene.add(name="spawn", position=(1, 0.02, 0))
        if floor:
            self.box("Floor", (0, length), (-1, 0))
        for x, z in ((-1, 0), (-3, 3)), ((length, length + 1), (-3, 3)), ((0, length), (-3, -2)), ((0, length), (2, 3)):
            self.box("Wall", x, (-6, walls), z)

    def box(self, name, x, y, z=(-2, 2), **options):
        spans = np.array([x, y, z], float)
        mesh = fpsgl.Mesh.box(np.ptp(spans, axis=1))
        return self.scene.add(mesh, fpsgl.Material(name="stone"), name=name, position=spans.mean(axis=1), **options)

    def doorway(self, width=1.0, height=2.0, x=(5.9, 6.1), middle=0.37):
        self.box("Jamb", x, (0, 6), (-2, middle - width / 2))
        self.box("Jamb", x, (0, 6), (middle + width / 2, 2))
        self.box("Lintel", x, (height, 6), (middle - width / 2, middle + width / 2))
        return self

    def slide(self, node, offsets, name="Move"):
        keys = np.array(node.position) + np.array(offsets, float)
        self.scene.animations.append(Clip(name, [Channel(node, "position", np.arange(len(keys)), keys)]))

    def check(self, settings=None):
        settings, level = settings or fpsgl.load_settings(), fpsgl.Level(self.scene)
        with reach_of(level, settings, level.spawn, quiet) as reach:
            return summarise("site", settings, reach, find_all(reach, 1, quiet), [])

    def save(self, path):
        lines, first = [], 1
        for node in self.scene.nodes:
            vertices, triangles = self.scene.triangles([node])
            if len(triangles):
                lines += [f"o {node.name}", *("v {} {} {}".format(*vertex) for vertex in vertices)]
                lines += ["f {} {} {}".format(*triangle) for triangle in triangles + first]
                first += len(vertices)
        path.write_text("\n".join(lines))
        return path
