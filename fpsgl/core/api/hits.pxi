# Queries' results and arguments.

from fpsgl.core.common cimport INFINITY, Vec3, as_tuple, fabs, int32_t, length, unit_or, vec3
from fpsgl.core.space cimport (CHARACTER, Contact, PLATFORM, Query, QueryFilter, SOLIDS, SWEEP, Shape, new_query,
                               run_query)
from fpsgl.core.mover cimport Controller, MoveHit, hit_of
# Uses arguments, collider, world

from cpython.sequence cimport PySequence_Fast_ITEMS

from collections import namedtuple

Probe = namedtuple("Probe", "start end blocked", module=__name__)

cdef const double LONGEST_RAY = 1e8  # longer than the world is wide
cdef const double TOUCHING_DEPTH = 0.001  # a sweep that starts deeper than this in something hits it at once


@cython.final
@cython.freelist(16)
cdef class Hit:
    """Where a query or a character touched something. The normal faces the asker."""
    cdef MoveHit touch
    cdef readonly Collider collider

    @property
    def distance(self):
        return self.touch.distance

    @property
    def point(self):
        return as_tuple(self.touch.point)

    @property
    def normal(self):
        return as_tuple(self.touch.normal)

    @property
    def triangle(self):
        """The row of the mesh's triangles, or of a crowd's positions; -1 for anything else."""
        return self.touch.row

    def __repr__(self):
        return f"Hit({self.collider!r}, distance={self.distance:g}, point={self.point}, normal={self.normal})"


cdef inline int32_t row_in_collider(const Shape* shape, int32_t row) noexcept nogil:
    if shape.kind == CHARACTER:
        return (<const Controller*>shape).row
    return row if shape.kind <= PLATFORM else -1


cdef Hit new_hit(const Shape* shape, MoveHit touch):
    cdef Collider collider = <Collider>shape.owner
    touch.row = row_in_collider(shape, touch.row)
    cdef Hit hit = Hit.__new__(Hit)
    hit.touch, hit.collider = touch, collider
    return hit


cdef inline Hit hit_or_none(const Contact* contact):
    return None if contact.shape == NULL else new_hit(contact.shape, hit_of(contact))


cdef inline tuple read_scope(World world, object mask, object ignore, QueryFilter* filter):
    """The scope points into the tuple returned, so keep that until the query ends."""
    cdef tuple ignored = ()
    filter[0] = QueryFilter(&world.space, 0xFFFFFFFFU if mask is ALL_LAYERS
                            else read_bits(mask, "mask"), SOLIDS, NULL, 0, NULL, NULL, NULL)
    if ignore is not None:
        ignored = as_colliders(ignore)
        filter.ignored_count, filter.ignored = len(ignored), <void**>PySequence_Fast_ITEMS(ignored)
    return ignored


cdef tuple as_colliders(object ignore):
    cdef tuple colliders = tuple(ignore) if hasattr(ignore, "__iter__") else (ignore,)
    for collider in colliders:
        if not isinstance(collider, Collider):
            raise TypeError(f"ignore takes a collider or several, not {type(collider).__name__}")
    return colliders


cdef inline double read_reach(object max_distance) except -1:
    return min(read_number(max_distance, "max_distance", 0, INFINITY), LONGEST_RAY)


cdef inline Vec3 direction_of(Vec3 v) noexcept nogil:
    """Of unit length, however short v is; zero for zero."""
    cdef double size = fabs(v.x) + fabs(v.y) + fabs(v.z)
    if 0 < size < SMALLEST_SIZE:
        v = vec3(v.x / size, v.y / size, v.z / size)
    return unit_or(v, v)


cdef Hit sweep(World world, Vec3 centre, double axis, double radius, object motion, object mask, object ignore):
    cdef Vec3 path
    cdef QueryFilter filter
    cdef Contact contact
    read_vector(motion, "motion", MAX_SPEED, &path)
    _ignored = read_scope(world, mask, ignore, &filter)
    cdef Query query = new_query(SWEEP, centre, axis, radius, direction_of(path), min(length(path), LONGEST_RAY),
                                 &contact)
    query.tolerated_depth = min(TOUCHING_DEPTH, radius / 2)
    world.check_readable()
    run_query(&filter, &query)
    return hit_or_none(&contact)
