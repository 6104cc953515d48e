# Python arguments into checked C values. Nothing past this file sees a NaN, an infinity or a wrong shape.

from fpsgl.core.common cimport (INFINITY, Pose, Quat, Vec3, as_tuple, fabs, int32_t, quat, quat_dot, quat_normalised,
                                scaled, uint32_t, vec3)
from fpsgl.core.geometry cimport MAX_TRIANGLES, Mesh, build_mesh
from fpsgl.core.space cimport MAX_COORDINATE

from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.object cimport PyObject
from cpython.sequence cimport PySequence_Fast_ITEMS

import operator

import numpy as np

ALL_LAYERS = 0xFFFFFFFF

cdef const double MAX_SPEED = 1e12
cdef const Py_ssize_t MAX_ROWS = 300_000_000
cdef const double MAX_DT = 1e6
cdef const double FAR_FROM_ORIGIN = 8192  # metres, beyond which float32 is coarser than half a millimetre
cdef const double SMALLEST_SIZE = 1e-6
cdef const double MAX_CAPSULE_SIZE = 1e4


cdef inline double read_number(object value, str name, double low, double high) except? -1:
    if type(value) is float and low <= PyFloat_AS_DOUBLE(value) <= high:
        return PyFloat_AS_DOUBLE(value)
    return convert_number(value, name, low, high)


cdef double convert_number(object value, str name, double low, double high) except? -1:
    cdef double number
    try:
        number = value
    except TypeError:
        raise TypeError(f"{name} must be a number, not {type(value).__name__}") from None
    except OverflowError:
        number = INFINITY
    if not low <= number <= high:
        raise ValueError(f"{name} must be from {low:g} to {high:g}, not {number:g}")
    return number


cdef inline double read_dt(object value) except -1:
    return read_number(value, "dt", 0, MAX_DT)


cdef tuple as_numbers(object value, str name, Py_ssize_t count):
    if type(value) is np.ndarray and value.size == count:
        value = value.tolist()  # much quicker than taking numpy scalars one by one
    try:
        size = len(value)
    except TypeError:
        raise TypeError(f"{name} must be {count} numbers, not {type(value).__name__}") from None
    if isinstance(value, (str, bytes, dict, set, frozenset)):
        raise TypeError(f"{name} must be {count} numbers, not {type(value).__name__}")
    numbers = tuple(value) if size == count else ()
    if len(numbers) != count:
        raise ValueError(f"{name} must be {count} numbers, not {size}")
    return numbers


cdef inline bint is_float_within(PyObject* value, double limit) noexcept:
    return type(<object>value) is float and fabs(PyFloat_AS_DOUBLE(<object>value)) <= limit


cdef inline int read_vector(object value, str name, double limit, Vec3* vector) except -1:
    if type(value) is not tuple or len(<tuple>value) != 3:
        return convert_vector(value, name, limit, vector)
    cdef PyObject** items = PySequence_Fast_ITEMS(value)
    if not (is_float_within(items[0], limit) and is_float_within(items[1], limit) and is_float_within(items[2], limit)):
        return convert_vector(value, name, limit, vector)
    vector[0] = vec3(PyFloat_AS_DOUBLE(<object>items[0]), PyFloat_AS_DOUBLE(<object>items[1]),
                     PyFloat_AS_DOUBLE(<object>items[2]))
    return 0


cdef int convert_vector(object value, str name, double limit, Vec3* vector) except -1:
    cdef tuple numbers = <tuple>value if type(value) is tuple and len(<tuple>value) == 3 else as_numbers(value, name, 3)
    vector[0] = vec3(read_number(numbers[0], name, -limit, limit),
                     read_number(numbers[1], name, -limit, limit),
                     read_number(numbers[2], name, -limit, limit))
    return 0


cdef int read_rotation(object value, Quat* rotation) except -1:
    x, y, z, w = [read_number(number, "rotation", -1e6, 1e6) for number in as_numbers(value, "rotation", 4)]
    cdef Quat given = quat(x, y, z, w)
    if quat_dot(given, given) < 1e-12:
        raise ValueError("rotation must be a quaternion (x, y, z, w) that is not zero")
    rotation[0] = quat_normalised(given)
    return 0


cdef uint32_t read_bits(object value, str name) except? 0:
    """Negative numbers are welcome, so that ~LAYER works."""
    try:
        bits = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if not -ALL_LAYERS - 1 <= bits <= ALL_LAYERS:
        raise ValueError(f"{name} must fit in 32 bits, and {bits} does not")
    return bits & ALL_LAYERS


cdef int read_pose(object position, object rotation, Pose* pose) except -1:
    read_vector(position, "position", MAX_COORDINATE, &pose.position)
    return read_rotation(rotation, &pose.rotation)


cdef int read_half_size(object size, Vec3* half) except -1:
    read_vector(size, "size", MAX_COORDINATE, half)
    if min(half.x, half.y, half.z) < SMALLEST_SIZE:
        raise ValueError(f"each side of size must be at least {SMALLEST_SIZE:g}, not {as_tuple(half[0])}")
    half[0] = scaled(half[0], 0.5)
    return 0


cdef double read_capsule_height(object height, double radius) except -1:
    cdef double metres = read_number(height, "height", 0, MAX_CAPSULE_SIZE)
    if metres < 2 * radius:
        raise ValueError(f"a capsule cannot be wider than it is tall: radius {radius:g}, height {metres:g}")
    return metres


cdef object as_rows(object value, str name, int width, str kinds):
    """An [N, width] array whose dtype is of one of these kinds. It may be the caller's own."""
    array = np.asarray(value)
    if array.shape == (0,) or array.shape == (0, width):
        return np.empty((0, width), np.int32)
    if array.dtype.kind not in kinds:
        raise TypeError(f"{name} must hold {'numbers' if 'f' in kinds else 'integers'}, not {array.dtype}")
    if array.ndim != 2 or array.shape[1] != width:
        raise ValueError(f"{name} must have the shape [N, {width}], not {list(array.shape)}")
    return array


cdef object limited_rows(object value, str name, int width=3):
    rows = as_rows(value, name, width, "fiu")
    if len(rows) > MAX_ROWS:
        raise ValueError(f"{name} can have {MAX_ROWS:,} rows, not {len(rows):,}")
    return rows


cdef object read_rows(object value, str name, double limit, int width=3, Py_ssize_t count=-1):
    """A checked float64 copy, which no other thread can change while the GIL is released."""
    rows = np.array(limited_rows(value, name, width), np.float64, order="C")
    cdef const double[::1] numbers = rows.reshape(-1)
    cdef Py_ssize_t i
    if 0 <= count != len(rows):
        raise ValueError(f"{name} must have {count} rows, not {len(rows)}")
    for i in range(numbers.shape[0]):
        if not fabs(numbers[i]) <= limit:
            raise ValueError(f"{name} must be from {-limit:g} to {limit:g}, but row {i // width} has {numbers[i]:g}")
    return rows


cdef int read_mesh(object vertices, object triangles, Mesh* mesh, Vec3* origin=NULL) except -1:
    """With an `origin`, a mesh in survey coordinates is stored relative to its own middle, which is put there."""
    triangles = as_rows(triangles, "triangles", 3, "iu")
    if len(triangles) > MAX_TRIANGLES:
        raise ValueError(f"a mesh can have {MAX_TRIANGLES:,} triangles, not {len(triangles):,}")
    vertices, triangles = read_rows(vertices, "vertices", MAX_COORDINATE), triangles.copy()
    if origin != NULL and np.abs(vertices).max(initial=0) > FAR_FROM_ORIGIN:
        middle = np.median(vertices[::len(vertices) // 1000 + 1], axis=0).round()
        middle[np.abs(middle) <= FAR_FROM_ORIGIN] = 0
        origin[0] = vec3(middle[0], middle[1], middle[2])
        vertices -= middle
    vertices = vertices.astype(np.float32)
    if len(triangles) and not 0 <= triangles.min() <= triangles.max() < len(vertices):
        wrong = triangles.min() if triangles.min() < 0 else triangles.max()
        raise ValueError(f"triangles has the index {wrong}, but there are {len(vertices)} vertices")
    cdef const float[:, ::1] corners = vertices
    cdef const uint32_t[:, ::1] indices = triangles.astype(np.uint32, order="C", copy=False)
    cdef int32_t count = len(triangles)
    cdef bint built
    with nogil:
        built = build_mesh(mesh, &corners[0, 0] if count else NULL, &indices[0, 0] if count else NULL, count)
    if not built:
        raise MemoryError
    return 0
