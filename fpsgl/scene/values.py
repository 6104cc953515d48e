"""Checks for the numbers that callers hand in, and the base of the records that hold them."""

import math
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]
Numbers: TypeAlias = Sequence[float] | Array
Vector: TypeAlias = tuple[float, float, float]
Quaternion: TypeAlias = tuple[float, float, float, float]
Check: TypeAlias = Callable[[Any, str], Any]

BRIGHTEST_FRACTION = 2  # colours that were computed may pass 1 a little, but beyond this they are bytes


def vector(value: Numbers, name: str) -> Vector:
    try:
        x, y, z = value
        if math.isfinite(x) and math.isfinite(y) and math.isfinite(z):
            return float(x), float(y), float(z)
    except (TypeError, ValueError):
        pass
    raise not_a_vector(value, name)


def not_a_vector(value: object, name: str) -> ValueError:
    return ValueError(f"{name} must be three finite numbers, not {value!r}")


def quaternion(value: Numbers, name: str) -> Quaternion:
    """Normalised."""
    try:
        x, y, z, w = value
        x, y, z, w = float(x), float(y), float(z), float(w)
        length = math.sqrt(x * x + y * y + z * z + w * w)  # hypot's last bit depends on the version of Python
        if 0 < length < math.inf:
            return x / length, y / length, z / length, w / length
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{name} must be a quaternion (x, y, z, w) that is finite and not zero, not {value!r}")


def direction(value: Numbers, name: str) -> Vector:
    x, y, z = vector(value, name)
    length = math.hypot(x, y, z)
    if not length:
        raise ValueError(f"{name} must not be zero")
    return x / length, y / length, z / length


def color(value: Numbers, name: str) -> Vector:
    channels = vector(value, name)
    if min(channels) < 0 or max(channels) > 1:
        raise ValueError(f"{name} must be red, green and blue from 0 to 1, not {value!r}")
    return channels


def between(low: float, high: float = 1e30) -> Check:
    def check(value: float, name: str) -> float:
        if not low <= value <= high:
            raise ValueError(f"{name} must be from {low:g} to {high:g}, not {value!r}")
        return float(value)

    return check


def one_of(*choices: object) -> Check:
    def check(value: object, name: str) -> object:
        if value not in choices:
            raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
        return value

    return check


def instance_of(kind: type) -> Check:
    def check(value: object, name: str) -> object:
        if not isinstance(value, kind):
            raise TypeError(f"{name} must be a {kind.__name__}, not {type(value).__name__}")
        return value

    return check


def optional(check: Check) -> Check:
    return lambda value, name: None if value is None else check(value, name)


fraction = between(0, 1)
positive = between(1e-30)


def array(value: ArrayLike, name: str, shape: tuple[int | None, ...], dtype: DTypeLike = np.float64) -> Array:
    """A finite, read-only copy. None in `shape` stands for any length."""
    if isinstance(value, np.ndarray) and value.dtype == dtype:
        result = np.array(value, order="C")
    else:
        with np.errstate(over="ignore", invalid="ignore"):
            result = np.array(value, dtype, order="C")
    if result.shape == (0,) and shape[0] in (None, 0):
        result = result.reshape([length or 0 for length in shape])
    if result.shape != tuple(map(_or_found, shape, result.shape)) or result.ndim != len(shape):
        wanted = ", ".join("N" if length is None else str(length) for length in shape)
        raise ValueError(f"{name} must have shape [{wanted}], not {list(result.shape)}")
    if result.dtype.kind == "f" and not every(np.isfinite(result)):
        raise ValueError(f"{name} must be finite")
    result.setflags(write=False)
    return result


def colors(value: ArrayLike, name: str, count: int) -> Array:
    """[count, 3 or 4], from 0 to 1. Bytes come as uint8, but as often in a list, or in an array of a wider type."""
    given = np.asarray(value)
    found = array(given, name, (count, 4 if given.shape[1:] == (4,) else 3), np.float32)
    highest = found.max(initial=0)
    if given.dtype == np.uint8 or highest > (1 if given.dtype.kind in "iu" else BRIGHTEST_FRACTION):
        full = 65535 if given.dtype == np.uint16 and highest > 255 else 255
        if highest > full:
            raise ValueError(f"{name} must be from 0 to 1, or from 0 to 255, but reach {highest:g}")
        return array(found / full, name, found.shape, np.float32)
    return found


def every(flags: Array) -> bool:
    """On a small array, `all` takes several times as long."""
    return 0 not in flags.tobytes()


def all_below(indices: Array, limit: int) -> bool:
    """Whether they run from 0 up to, but without, the limit."""
    return every(indices < limit) and (indices.dtype.kind == "u" or every(indices >= 0))


def _or_found(wanted: int | None, found: int) -> int:
    return found if wanted is None else wanted


class Checked:
    """A dataclass whose fields are checked whenever they are set. `revision` counts the changes."""

    checks: ClassVar[dict[str, Check]]
    __dataclass_fields__: ClassVar[dict[str, Any]]
    revision = 0

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self.__dataclass_fields__:
            raise AttributeError(f"{type(self).__name__} has no field {name!r}")
        check, fields = self.checks.get(name), self.__dict__
        fields[name], fields["revision"] = check(value, name) if check else value, self.revision + 1
