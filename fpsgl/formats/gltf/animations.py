"""glTF's animations, as clips."""

import re

from fpsgl.formats.gltf import schema
from fpsgl.formats.gltf.accessors import Accessors
from fpsgl.formats.gltf.container import Container
from fpsgl.formats.limits import KEY_NUMBERS
from fpsgl.scene import Channel, Clip, Node
from fpsgl.scene.animation import Interpolation, Target

TARGETS: dict[str, tuple[Target, str]] = {
    "translation": ("position", "VEC3"),
    "rotation": ("rotation", "VEC4"),
    "scale": ("scale", "VEC3"),
    "weights": ("morph_weights", "SCALAR"),
}
INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
NODE_POINTER = re.compile(r"/nodes/([0-9]{1,9})/(\w+)")


def read_clips(container: Container, accessors: Accessors, nodes: dict[int, Node]) -> list[Clip]:
    clips = []
    for number, animation in enumerate(container.document.animations):
        channels = []
        for channel in animation.channels:
            index, path = _target(channel.target)
            if index is None or path not in TARGETS:
                continue
            container.item(container.document.nodes, index, "node")
            sampler = container.item(animation.samplers, channel.sampler, "animation sampler")
            if index in nodes and accessors[sampler.input].count:
                channels.append(_channel(container, accessors, sampler, nodes[index], path))
        clips.append(Clip(str(animation.name) or f"animation {number}", channels, schema.table(animation.extras)))
    return clips


def _target(target: schema.Target) -> tuple[int | None, str]:
    if target.extensions.pointer and (match := NODE_POINTER.fullmatch(target.extensions.pointer.pointer)):
        return int(match[1]), match[2]
    return target.node, target.path


def _channel(
    container: Container, accessors: Accessors, sampler: schema.AnimationSampler, node: Node, path: str
) -> Channel:
    source = container.source
    target, kind = TARGETS[path]
    accessors.require_data(sampler.input)
    times = accessors.finite(sampler.input, "key times", "SCALAR")[:, 0]
    values = accessors.finite(sampler.output, f"{path} keys", kind)
    source.spend(KEY_NUMBERS, times.size + values.size)
    shape = (len(times), 3) if sampler.interpolation == "CUBICSPLINE" else (len(times),)
    try:
        return Channel(node, target, times, values.reshape(*shape, -1), INTERPOLATIONS[sampler.interpolation])
    except ValueError as error:
        raise source.error(f"the keys in accessors {sampler.input} and {sampler.output} are wrong: {error}") from None
