# Queries' results and arguments.

from fpsgl.core.common cimport INFINITY, Vec3, as_tuple, fabs, int32_t, length, unit_or, vec3
from fpsgl.core.space cimport (CHARACTER, Contact, MAX_COORDINATE, PLATFORM, Query, QueryFilter, SOLIDS, SWEEP, Shape,
                               cast_ray, new_query, run_query)
from fpsgl.core.mover cimport Controller, MoveHit, hit_of
# Uses arguments, collider, threads, world

from cpython.sequence cimport PySequence_Fast_ITEMS

from collections import namedtuple

RayHits = namedtuple("RayHits", "distance point normal collider triangle", module=__name__)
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
    cdef double largest = max(fabs(v.x), fabs(v.y), fabs(v.z))
    if 0 < largest < SMALLEST_SIZE:
        v = vec3(v.x / largest, v.y / largest, v.z / largest)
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


@cython.final
@cython.internal
cdef class RayBatch(Batch):
    cdef QueryFilter filter
    cdef double reach
    cdef const double[:, ::1] origins, directions
    cdef double[::1] distance
    cdef double[:, ::1] point, normal
    cdef int32_t[::1] collider, triangle

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Contact hit
        cdef Py_ssize_t i
        for i in range(start, stop):
            if cast_ray(&self.filter, (<const Vec3*>&self.origins[i, 0])[0],
                        direction_of((<const Vec3*>&self.directions[i, 0])[0]), self.reach, &hit):
                self.collider[i], self.triangle[i] = hit.shape.id, row_in_collider(hit.shape, hit.row)
                if hit.shape.kind == CHARACTER:
                    self.collider[i] -= max(self.triangle[i], 0)
            else:
                hit.distance, hit.point, hit.normal = INFINITY, vec3(0, 0, 0), vec3(0, 0, 0)
                self.collider[i] = self.triangle[i] = -1
            self.distance[i] = hit.distance
            (<Vec3*>&self.point[i, 0])[0], (<Vec3*>&self.normal[i, 0])[0] = hit.point, hit.normal


cdef object cast_rays(World world, origins, directions, max_distance, mask, ignore, threads):
    cdef RayBatch batch = RayBatch()
    cdef Py_ssize_t i
    batch.world, batch.reach = world, read_reach(max_distance)
    origins, directions = np.broadcast_arrays(origins, directions)
    batch.origins = read_rows(origins, "origins", 2 * MAX_COORDINATE)
    batch.directions = read_rows(directions, "directions", MAX_SPEED)
    batch.count = count = len(batch.origins)
    for i in range(batch.count):
        if batch.directions[i, 0] == batch.directions[i, 1] == batch.directions[i, 2] == 0:
            raise ValueError(f"directions cannot be zero, but row {i} is")
    _ignored = read_scope(world, mask, ignore, &batch.filter)
    hits = RayHits(np.empty(count), np.empty((count, 3)), np.empty((count, 3)), np.empty(count, np.int32),
                   np.empty(count, np.int32))
    batch.distance, batch.point, batch.normal, batch.collider, batch.triangle = hits
    batch.run(read_threads(threads), False)
    return hits
