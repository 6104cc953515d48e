"""A sound held in memory, and how one is read from a file."""

import os
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fpsgl.errors import LoadError
from fpsgl.scene.values import between

Samples: TypeAlias = NDArray[np.float32]
FilePath: TypeAlias = str | os.PathLike[str]

RATE = 48_000
MAX_RATE = 768_000
MAX_PEAK = 8  # decoders and float files overshoot 1 a little; unscaled integers would be deafening
MAX_SECONDS = 600  # 230 MB once decoded
MAX_FILE_BYTES = 512 * 2**20
DECODE_FRAMES = 16_384


class Clip:
    """Samples from -1 to 1, shaped [frames] or [frames, 1 or 2], at `rate` frames a second. They are copied."""

    def __init__(self, samples: ArrayLike, rate: float = RATE) -> None:
        array = np.array(samples, np.float32)
        if array.ndim == 0 or array.shape[1:] not in ((), (1,), (2,)) or not len(array):
            raise ValueError(f"samples must be shaped [frames], [frames, 1] or [frames, 2], not {list(array.shape)}")
        if not (peak := abs(array).max()) <= MAX_PEAK:
            raise ValueError(f"samples must be from -1 to 1, but these reach {peak:g}")
        self.samples: Samples = array.reshape(len(array), -1)
        self.samples.flags.writeable = False
        self.rate: float = between(1, MAX_RATE)(rate, "rate")

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads a WAV, Ogg Vorbis, MP3 or FLAC file, told apart by its content."""
        try:
            return cls(_decode(_read(Path(path))))
        except OSError as error:
            raise LoadError(path, error.strerror or str(error)) from error
        except ValueError as error:
            raise LoadError(path, str(error)) from error


def _read(path: Path) -> bytes:
    size = path.stat().st_size
    if not path.is_file():
        raise ValueError("is not a regular file")
    if size > MAX_FILE_BYTES:
        raise ValueError(f"is larger than {MAX_FILE_BYTES // 2**20} MB, the limit for a sound")
    return path.read_bytes()


def _decode(data: bytes) -> Samples:
    import miniaudio

    blocks: list[Samples] = []
    try:
        for block in miniaudio.stream_memory(data, miniaudio.SampleFormat.FLOAT32, 2, RATE, DECODE_FRAMES):
            if len(blocks) * DECODE_FRAMES > MAX_SECONDS * RATE:
                raise ValueError(f"is longer than {MAX_SECONDS // 60} minutes, the limit for a sound")
            blocks.append(np.frombuffer(block, np.float32))
    except miniaudio.MiniaudioError as error:
        raise ValueError(_why_undecodable(data)) from error
    if not blocks:
        raise ValueError("holds no sound")
    return np.concatenate(blocks).reshape(-1, 2)


def _why_undecodable(data: bytes) -> str:
    if data.startswith(b"version https://git-lfs"):
        return "is a Git LFS pointer, not the sound itself: run `git lfs pull`"
    if data.startswith(b"OggS") and b"OpusHead" in data[:64]:
        return "is Ogg Opus: save it as Ogg Vorbis, WAV, MP3 or FLAC"
    return "is damaged, or is not a WAV, Ogg Vorbis, MP3 or FLAC sound"
