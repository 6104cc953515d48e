"""Where a camera must stand to show all of a thing."""

import math
from collections.abc import Iterator

import numpy as np

from fpsgl.scene.geometry import world_triangles
from fpsgl.scene.node import Node
from fpsgl.scene.scene import Scene
from fpsgl.scene.transforms import face_normals, normalized, transform
from fpsgl.scene.values import Array

LENS = 35.0  # degrees across the picture's shorter side: a wider lens distorts
WIDEST_FOV = 100.0
FILL = 0.88  # of the picture, each way
# Where to look from, best first. A glTF model's front is +Z.
SIDES = normalized(np.array([(5, 4, 9), (9, 4, 5), (3, 9, 5), (-5, 4, -9), (-9, 4, -5), (3, -9, 5)], float))
ENOUGH_SEEN = 0.5  # of the area that the fullest side shows


class Framing:
    """All that shows of a scene, or of a node and its descendants."""

    def __init__(self, subject: Scene | Node) -> None:
        shown = list(_shown(subject.roots if isinstance(subject, Scene) else [subject]))
        vertices, triangles = world_triangles(shown)
        self._corners = vertices[triangles].astype(float)
        points = np.concatenate([self._corners.reshape(-1, 3), *_points_and_lines(shown)])
        self._points = points if len(points) else np.zeros((1, 3))
        self.middle = (self._points.min(axis=0) + self._points.max(axis=0)) / 2

    def best_side(self) -> Array:
        seen = np.maximum(face_normals(self._corners) @ SIDES.T, 0).sum(axis=0)
        return np.asarray(SIDES[(seen >= ENOUGH_SEEN * seen.max()).argmax()])

    def fit(self, axes: Array, aspect: float) -> tuple[Array, float, float, float]:
        """The eye, field of view, near and far of a camera with these axes: right, up and back."""
        local, size = (self._points - self.middle) @ axes.T, float(np.linalg.norm(np.ptp(self._points, axis=0))) or 1
        tangent = min(math.tan(math.radians(LENS / 2)) / min(aspect, 1), math.tan(math.radians(WIDEST_FOV / 2)))
        # Each side of the frustum slides in until it touches a point. Opposite sides meet at the eye, or before it.
        slopes = FILL * tangent * np.array([aspect, 1])
        first, second = ((sign * local[:, :2] + local[:, 2:] * slopes).max(axis=0) for sign in (1, -1))
        distance = max(((first + second) / (2 * slopes)).max(), local[:, 2].max() + size / 10)
        eye = self.middle + np.array([*(first - second) / 2, distance]) @ axes
        return eye, 2 * math.degrees(math.atan(tangent)), (distance - local[:, 2].max()) / 2, (distance + size) * 2


def _shown(waiting: list[Node]) -> Iterator[Node]:
    while waiting:
        if (node := waiting.pop()).visible:
            waiting += node.children
            yield node


def _points_and_lines(nodes: list[Node]) -> Iterator[Array]:
    for node in nodes:
        for mesh, _ in node.parts:
            if not len(mesh.triangles):
                matrices = node.world_matrix if node.instances is None else node.instances @ node.world_matrix
                yield transform(mesh.vertices[mesh.indices.ravel()], matrices).reshape(-1, 3)
