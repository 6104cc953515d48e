# Many rays in one call.

from fpsgl.core.common cimport INFINITY, Vec3, fabs, int32_t, vec3
from fpsgl.core.space cimport (CHARACTER, Contact, MAX_COORDINATE, QueryFilter, RayStream, StreamRay, TopLevel,
                               advance_stream, build_top_level, cast_ray, count_shapes, free_top_level, launch_ray,
                               start_stream)
# Uses arguments, hits, threads, world

from collections import namedtuple

RayHits = namedtuple("RayHits", "distance point normal collider triangle", module=__name__)

cdef enum:
    FEW_RAYS = 8
    SHAPES_A_RAY = 4  # with more, a top-level tree costs more to build than it saves


cdef inline bint is_within(Vec3 v, double limit) noexcept nogil:
    return fabs(v.x) <= limit and fabs(v.y) <= limit and fabs(v.z) <= limit


@cython.final
@cython.internal
cdef class RayBatch(Batch):
    cdef QueryFilter filter
    cdef double reach
    cdef const double[:, :] origins, directions  # the caller's own, so each number is checked as it is read
    cdef bint has_bad_row, streams
    cdef TopLevel top
    cdef double[::1] distance
    cdef double[:, ::1] point, normal
    cdef int32_t[::1] collider, triangle

    def __dealloc__(self):
        free_top_level(&self.top)

    cdef int run_stages(self) except -1:
        self.streams = self.count > FEW_RAYS + count_shapes(&self.filter) // SHAPES_A_RAY
        if self.streams and not build_top_level(&self.top, &self.filter):
            raise MemoryError
        return Batch.run_stages(self)

    cdef void work(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef Vec3 origin, direction
        cdef Contact hit
        cdef Py_ssize_t i
        if self.streams:
            self.stream(start, stop)
            return
        for i in range(start, stop):
            if self.read(i, &origin, &direction):
                cast_ray(&self.filter, origin, direction, self.reach, &hit)
                self.write(i, &hit)

    cdef inline void stream(self, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
        cdef RayStream stream
        cdef StreamRay* ray
        cdef Vec3 origin, direction
        cdef int i
        start_stream(&stream, &self.filter, &self.top)
        while True:
            for i in range(stream.finished_count):
                ray = stream.finished[i]
                if ray.index >= 0:
                    self.write(ray.index, &ray.hit)
                if start < stop and self.read(start, &origin, &direction):
                    launch_ray(&stream, ray, start, origin, direction, self.reach)
                    start += 1
            stream.finished_count = 0
            if not advance_stream(&stream):
                return

    cdef inline bint read(self, Py_ssize_t i, Vec3* origin, Vec3* direction) noexcept nogil:
        cdef Vec3 start = vec3(self.origins[i, 0], self.origins[i, 1], self.origins[i, 2])
        cdef Vec3 way = vec3(self.directions[i, 0], self.directions[i, 1], self.directions[i, 2])
        if not (is_within(start, 2 * MAX_COORDINATE) and is_within(way, MAX_SPEED)) or way.x == way.y == way.z == 0:
            self.has_bad_row = True
            return False
        origin[0], direction[0] = start, direction_of(way)
        return True

    cdef inline void write(self, Py_ssize_t i, Contact* hit) noexcept nogil:
        if hit.shape != NULL:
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
    batch.world, batch.reach = world, read_reach(max_distance)
    origins, directions = np.broadcast_arrays(origins, directions)
    batch.origins = np.require(limited_rows(origins, "origins"), np.float64, "A")
    batch.directions = np.require(limited_rows(directions, "directions"), np.float64, "A")
    batch.count = count = len(batch.origins)
    _ignored = read_scope(world, mask, ignore, &batch.filter)
    hits = RayHits(np.empty(count), np.empty((count, 3)), np.empty((count, 3)), np.empty(count, np.int32),
                   np.empty(count, np.int32))
    batch.distance, batch.point, batch.normal, batch.collider, batch.triangle = hits
    batch.run(read_threads(threads), False)
    if batch.has_bad_row:
        read_rows(origins, "origins", 2 * MAX_COORDINATE)
        row = read_rows(directions, "directions", MAX_SPEED).any(axis=1).argmin()
        raise ValueError(f"directions cannot be zero, but row {row} is")
    return hits
