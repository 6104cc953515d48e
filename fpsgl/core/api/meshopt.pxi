# The way in to the meshopt decoders, which refuses whatever they could not bear.

from fpsgl.core.common cimport int64_t, uint8_t
from fpsgl.core.codecs cimport (MESHOPT_MAX_STRIDE, decode_attributes, decode_indices, decode_triangles, unfilter_color,
                                unfilter_exponential, unfilter_octahedral, unfilter_quaternion)

cdef int64_t MESHOPT_BEST_RATIO = 1024  # a run of 256 equal elements takes at least 2 bits for each byte of the stride

_ANY_STRIDE = range(4, MESHOPT_MAX_STRIDE + 1, 4)
_MESHOPT_STRIDES = {
    ("ATTRIBUTES", "NONE"): _ANY_STRIDE,
    ("ATTRIBUTES", "EXPONENTIAL"): _ANY_STRIDE,
    ("ATTRIBUTES", "OCTAHEDRAL"): (4, 8),
    ("ATTRIBUTES", "COLOR"): (4, 8),
    ("ATTRIBUTES", "QUATERNION"): (8,),
    ("TRIANGLES", "NONE"): (2, 4),
    ("INDICES", "NONE"): (2, 4),
}


def decode_meshopt(const uint8_t[::1] data not None, count, stride, str mode not None, str filter not None):
    count, stride = int(count), int(stride)
    if stride not in _MESHOPT_STRIDES.get((mode, filter), ()) or (mode == "TRIANGLES" and count % 3):
        raise ValueError(f"{mode} with filter {filter} cannot have a stride of {stride} and a count of {count}")
    if not 0 < count * stride <= data.shape[0] * MESHOPT_BEST_RATIO:
        raise ValueError(f"{data.shape[0]} bytes cannot hold {count} elements")
    result = np.empty(count * stride, np.uint8)
    cdef uint8_t[::1] out = result
    cdef bint whole
    if mode == "ATTRIBUTES":
        whole = decode_attributes(&data[0], data.shape[0], &out[0], count, stride)
    elif mode == "TRIANGLES":
        whole = decode_triangles(&data[0], data.shape[0], &out[0], count, stride)
    else:
        whole = decode_indices(&data[0], data.shape[0], &out[0], count, stride)
    if not whole:
        raise ValueError(f"{data.shape[0]} bytes do not decode to {count} elements of {mode}")
    unfilter(&out[0], count, stride, filter)
    return result


cdef int unfilter(uint8_t* elements, int64_t count, int stride, str filter) except -1:
    cdef int64_t i
    if filter == "OCTAHEDRAL":
        for i in range(count):
            unfilter_octahedral(elements + i * stride, stride // 4)
    elif filter == "QUATERNION":
        for i in range(count):
            unfilter_quaternion(elements + i * stride)
    elif filter == "EXPONENTIAL":
        for i in range(count * stride // 4):
            unfilter_exponential(elements + i * 4)
    elif filter == "COLOR":
        for i in range(count):
            unfilter_color(elements + i * stride, stride // 4)
    return 0
