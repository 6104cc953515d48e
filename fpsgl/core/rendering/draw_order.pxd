# The order of draw items, and the runs of them that share a draw call.

from fpsgl.core.common cimport Vec3, absolute, add, highest, int64_t, length, sub, vec3
from fpsgl.core.rendering.draw_items cimport DrawItem

ctypedef struct DrawKey:  # in the order of their importance
    double first
    int64_t run
    double last
    Py_ssize_t item


cdef inline int64_t run_of(const DrawItem* item) noexcept nogil:
    return 2 * item.batch + (item.mirrored != 0)


cdef inline double sorting_distance(const DrawItem* item, Vec3 eye) noexcept nogil:
    """The far corner counts too, or a wide floor would come before all that stands on it."""
    cdef Vec3 offset = absolute(sub(item.centre, eye))
    return 2 * length(highest(sub(offset, item.half), vec3(0, 0, 0))) + length(add(offset, item.half))


cdef inline bint draws_before(const DrawKey* a, const DrawKey* b) noexcept nogil:
    if a.first != b.first:
        return a.first < b.first
    return a.run < b.run if a.run != b.run else a.last < b.last


cdef inline DrawKey* sort_draw_keys(DrawKey* keys, Py_ssize_t count) noexcept nogil:
    """A stable merge sort, in room for twice as many. Returns the half that holds the result."""
    cdef DrawKey* merged = keys + count
    cdef Py_ssize_t width = 1, left, middle, right, end = 0, at
    while width < count:
        end = 0
        while end < count:
            left, middle, end = end, min(end + width, count), min(end + 2 * width, count)
            right = middle
            for at in range(left, end):
                if left == middle or (right < end and draws_before(keys + right, keys + left)):
                    merged[at], right = keys[right], right + 1
                else:
                    merged[at], left = keys[left], left + 1
        keys, merged, width = merged, keys, 2 * width
    return keys


cdef inline void share_distances(DrawKey* keys, Py_ssize_t count, const DrawItem* items) noexcept nogil:
    """Keeps the copies of a mesh together, at their mean distance. The keys come ordered by batch."""
    cdef Py_ssize_t start = 0, end, i
    cdef double totals[2]
    cdef double counts[2]
    while start < count:
        end, totals[0], totals[1], counts[0], counts[1] = start, 0, 0, 0, 0
        while end < count and keys[end].run >> 1 == keys[start].run >> 1:
            totals[keys[end].run & 1] += keys[end].last
            counts[keys[end].run & 1] += 1
            end += 1
        for i in range(start, end):
            keys[i].first = totals[keys[i].run & 1] / counts[keys[i].run & 1]
            if items[keys[i].item].clustered:
                keys[i].first = keys[i].last
        start = end
