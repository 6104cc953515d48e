"""What a game calls: the player's footsteps, jumps and landings, and sounds of its own."""

import math
import os
import random
import weakref
from collections.abc import Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, TypeAlias

from fpsgl.audio import device, surfaces
from fpsgl.audio.clip import Clip, FilePath
from fpsgl.audio.mixer import Mixer, Voice
from fpsgl.audio.spatial import Emitter, position_of
from fpsgl.files import ASSETS
from fpsgl.scene import Camera
from fpsgl.scene.values import between, instance_of, positive, vector

Sound: TypeAlias = Clip | FilePath
Sounds: TypeAlias = Sound | Iterable[Sound]

STEP_VOLUME = 0.6
STEP_PAN = 0.08  # the feet take turns either side of the middle
WADING = 0.85  # how much fainter than a dive
LANDING_SPEED = 8.0  # m/s at which a landing has 63% of its full volume


class _RandomContainer:
    """Clips of one sound, drawn at random but never the same twice running."""

    def __init__(self, clips: Iterable[Clip], mixer: Mixer, chance: random.Random) -> None:
        self._clips, self._mixer, self._chance = list(dict.fromkeys(clips)), mixer, chance
        self._last: Clip | None = None

    def play(self, volume: float, pitch: float = 1.0, pan: float = 0.0) -> None:
        if fresh := [clip for clip in self._clips if clip is not self._last]:
            self._last = self._chance.choice(fresh)
        if self._last:
            self._mixer.play(self._last, volume, pitch, pan)


class Audio:
    """A mixer with the player's sounds loaded. Nothing is heard until `open`.

    `footsteps`, `jump` and `land` are files or clips: None keeps the built-in ones, and () is silence.
    `surfaces` gives footsteps by a word in the name of the ground's material.
    """

    def __init__(
        self,
        volume: float = 1.0,
        muted: bool = False,
        footsteps: Sounds | None = None,
        jump: Sounds | None = None,
        land: Sounds | None = None,
        surfaces: Mapping[str, Sounds] | None = None,
        *,
        seed: int | None = None,
    ) -> None:
        self.mixer = Mixer(volume, muted)
        self._container = container = partial(_RandomContainer, mixer=self.mixer, chance=random.Random(seed))
        self._own = cache(lambda name: container(_built_in_clips(name)))
        self._files: dict[Path, Clip] = {}
        self._output: device.OutputStream | None = None
        self._pan = STEP_PAN
        self._listener = Camera()
        self._emitters: list[Emitter] = []
        self.set_sounds(footsteps, jump, land, surfaces)

    @property
    def volume(self) -> float:
        return self.mixer.volume

    @volume.setter
    def volume(self, value: float) -> None:
        self.mixer.volume = value

    @property
    def muted(self) -> bool:
        return self.mixer.muted

    @muted.setter
    def muted(self, value: bool) -> None:
        self.mixer.muted = value

    def set_sounds(
        self,
        footsteps: Sounds | None = None,
        jump: Sounds | None = None,
        land: Sounds | None = None,
        surfaces: Mapping[str, Sounds] | None = None,
    ) -> None:
        """Replaces all of the player's sounds, reading their files afresh. A bad file changes nothing."""
        read: dict[Path, Clip] = {}

        def container(sounds: Sounds) -> _RandomContainer:
            listed = [sounds] if isinstance(sounds, Clip | str | os.PathLike) else sounds
            return self._container([_clip(sound, read) for sound in listed])

        given = {"footsteps": footsteps, "jump": jump, "land": land}
        self._given, self._surfaces = (
            {name: container(sounds) for name, sounds in given.items() if sounds is not None},
            {name: container(sounds) for name, sounds in (surfaces or {}).items()},
        )

    def open(self) -> bool:
        """Starts the sound device. With none, logs one warning and returns False; everything else still works.

        Until `close`, the default device is opened again whenever it is lost or appears.
        """
        if self._output is None or not self._output.connected:
            self.close()
            self._output = device.OutputStream(self.mixer)
            self._close_output = weakref.finalize(self, self._output.close)  # no thread may outlive the interpreter
        return self._output.connected

    def close(self) -> None:
        if self._output is not None:
            self._close_output()
            self._output = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def play(
        self,
        sound: Sound,
        volume: float = 1.0,
        pitch: float = 1.0,
        pan: float = 0.0,
        *,
        loop: bool = False,
        at: Any = None,
        radius: float = 4.0,
    ) -> Voice:
        """Plays a clip or a file, which is read once. `pan` runs from -1 on the left to 1 on the right.

        `at` is a point, or a node or anything with a `position`, which the sound then follows.
        It is at 71% of its volume `radius` metres away, and from there on falls with distance.
        """
        voice = Voice(_clip(sound, self._files), volume, pitch, pan, loop)
        if at is not None:
            if position_of(at) is None:
                raise ValueError(f"{at!r} has been removed, so it has no place; play the sound first")
            source = at if hasattr(at, "position") else vector(at, "at")
            emitter = Emitter(voice, source, positive(radius, "radius"))
            emitter.place(self._listener)
            self._emitters = [*(each for each in self._emitters if each.voice.playing), emitter]
        return self.mixer.start(voice)

    def listen(self, camera: Camera) -> None:
        """Hears the level from here, with each sound where its source is now. An `App` calls it every frame."""
        self._listener = instance_of(Camera)(camera, "camera")
        self._emitters = [emitter for emitter in self._emitters if emitter.voice.playing]
        for emitter in self._emitters:
            emitter.place(camera)

    def stop_placed(self) -> None:
        """Stops every sound that was played `at` somewhere, as on leaving a level."""
        for emitter in self._emitters:
            emitter.voice.stop()

    def footstep(self, material: str = "", pitch: float = 1.0) -> None:
        self._steps_on(material).play(STEP_VOLUME, pitch, -self._pan)
        self._pan = -self._pan

    def jump(self) -> None:
        (self._given.get("jump") or self._own("jump")).play(STEP_VOLUME)

    def land(self, speed: float, material: str = "") -> None:
        """`speed` is that of the fall, in m/s. The built-in thud comes with a step on the material."""
        volume = 1 - math.exp(-between(0, math.inf)(abs(speed), "speed") / LANDING_SPEED)
        (self._given.get("land") or self._own("land")).play(volume)
        if "land" not in self._given:
            self._steps_on(material).play(volume * STEP_VOLUME)

    def splash(self, speed: float) -> None:
        """`speed` is downwards, in m/s. Wading in is faint."""
        self._own("splash").play(1 - WADING * math.exp(-between(0, math.inf)(abs(speed), "speed") / LANDING_SPEED))

    def _steps_on(self, material: str) -> _RandomContainer:
        if (name := surfaces.best_match(material, self._surfaces)) is not None:
            return self._surfaces[name]
        if "footsteps" in self._given:
            return self._given["footsteps"]
        word = surfaces.best_match(material, surfaces.BUILT_IN)
        return self._own(surfaces.BUILT_IN[word] if word else surfaces.DEFAULT)


def _clip(sound: Sound, read: dict[Path, Clip]) -> Clip:
    if isinstance(sound, Clip):
        return sound
    path = Path(sound).absolute()
    if path not in read:
        read[path] = Clip.load(sound)
    return read[path]


@cache
def _built_in_clips(name: str) -> list[Clip]:
    folder = ASSETS / "sounds"
    return [Clip.load(path) for path in sorted(folder.glob(f"{name}-*.wav"))]
