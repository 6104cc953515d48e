"""The camera's view model in one picture. It has its own lens, and is nearer in the depth buffer than anything else."""

from collections.abc import Callable

import numpy as np

from fpsgl.render.submitter import DrawSubmitter
from fpsgl.scene import Camera, Scene
from fpsgl.scene.view_model import SHRINK, ViewModel

DEPTHS = 0.02  # the nearest share of the depth buffer, into which it is squeezed
NEAR, FAR = 0.03 * SHRINK, 20 * SHRINK
SQUEEZE = np.array([(1, 0, 0, 0), (0, 1, 0, 0), (0, 0, DEPTHS, 0), (0, 0, DEPTHS - 1, 1)])


class ViewModelQueues:
    def __init__(self, model: ViewModel, camera: Camera, aspect: float, prepare: Callable[[Scene], DrawSubmitter]):
        self.model, self.lens = model, Camera((0, 0, 0), camera.rotation, model.fov, NEAR, FAR)
        self._to_clip = self.lens.view_matrix() @ self.lens.projection_matrix(aspect) @ SQUEEZE
        with model.held_by(camera):
            self.submitter = prepare(model)
        self.opaque, self.faded, self.blended = self.submitter.scene.table.queues([], (0, 0, 0))

    def bind_lens(self) -> None:
        self.submitter.device.set_view(self._to_clip, (0, 0, 0))
