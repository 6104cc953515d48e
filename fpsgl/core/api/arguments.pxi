# Python arguments into checked C values. Nothing past this file sees a NaN, an infinity or a wrong shape.

import numpy as np

cdef double MAX_COORDINATE = 1e7  # metres; float64 still resolves 2 nm there
cdef double MAX_SPEED = 1e12
cdef double MAX_DT = 1e6


cdef inline double read_number(object value, str name, double low, double high) except? -1:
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


cdef inline int read_vector(object value, str name, double limit, Vec3* vector) except -1:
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
