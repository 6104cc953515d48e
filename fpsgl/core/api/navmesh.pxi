# The Python face of a navigation mesh.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, as_tuple, box_grown, int32_t, length, memcpy, sub, uint64_t,
                                uint8_t, vec3)
from fpsgl.core.space cimport MAX_COORDINATE, STATIC, Space, TRIGGER
from fpsgl.core.mover cimport CharacterBody
from fpsgl.core.navigation cimport (Corner, Foothold, NO_INDEX, NavData, NavLink, NavOptions, NavPoint, NavTriangle,
                                    PathSearch, UNCARVED, WALK_LINK, Walker, bake_navmesh, carve_obstacles,
                                    clear_navmesh, find_path, flood_back, flood_mesh, free_search, index_triangles,
                                    ingredients_hash, label_islands, nearest_on_mesh, obstacles_hash, settle_on_floor,
                                    snap_to_mesh, start_walker, zeroed)
# Uses arguments, controllers, crowd, hits, prop, saving, world

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer

import copyreg

cdef tuple LINK_NAMES = ("walk", "drop", "jump", "ladder")
cdef object new_array = np.empty
cdef const int SAMPLE_ATTEMPTS = 8


cdef object array_of(const void* items, tuple shape, object dtype):
    """A copy, made without the cost of a memoryview."""
    cdef Py_buffer buffer
    array = new_array(shape, dtype)
    PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE)
    if buffer.len:
        memcpy(buffer.buf, items, buffer.len)
    PyBuffer_Release(&buffer)
    return array


cdef object corner_positions(const Corner* corners, Py_ssize_t count):
    cdef Py_buffer buffer
    cdef Py_ssize_t i
    array = new_array((count, 3))
    PyObject_GetBuffer(array, &buffer, PyBUF_WRITABLE)
    for i in range(count):
        (<Vec3*>buffer.buf)[i] = corners[i].position
    PyBuffer_Release(&buffer)
    return array


cdef inline Vec3 read_point(object value, str name) except *:
    cdef Vec3 point
    read_vector(value, name, 2 * MAX_COORDINATE, &point)
    return point


@cython.final
cdef class NavMesh:
    """Where a capsule can walk on a world's static meshes, less the places where platforms and props now stand."""
    cdef NavData nav
    cdef PathSearch search
    cdef Box limits
    cdef readonly World world
    cdef uint64_t seen_edits, statics_hash, built_hash, carved_hash  # each is 0 until it is known
    cdef object __weakref__

    def __init__(self, World world not None, radius=0.3, height=1.8, step_height=0.3, slope_limit=45, bounds=None, *,
                 max_drop=3, jump_height=0, jump_distance=2, bint ladders=False, wade_depth=1, gravity=20,
                 mask=ALL_LAYERS):
        cdef CharacterBody capsule
        cdef Box limits = box_grown(Box(vec3(0, 0, 0), vec3(0, 0, 0)), MAX_COORDINATE)
        read_body(&capsule, radius, height, step_height, slope_limit, mask, 0)
        cdef NavOptions options = NavOptions(read_number(max_drop, "max_drop", 0, MAX_CAPSULE_SIZE),
                                             read_number(jump_height, "jump_height", 0, MAX_CAPSULE_SIZE),
                                             read_number(jump_distance, "jump_distance", 0, MAX_CAPSULE_SIZE),
                                             read_number(gravity, "gravity", SMALLEST_SIZE, MAX_GRAVITY),
                                             read_number(wade_depth, "wade_depth", 0, INFINITY), ladders)
        if bounds is not None:
            if np.shape(bounds) != (2, 3):
                raise ValueError("bounds must be two corners, (low, high), of three numbers each")
            read_vector(bounds[0], "bounds", INFINITY, &limits.low)
            read_vector(bounds[1], "bounds", INFINITY, &limits.high)
            if not (limits.low.x < limits.high.x and limits.low.y <= limits.high.y and limits.low.z < limits.high.z):
                raise ValueError(f"bounds must be (low, high), but {as_tuple(limits.low)} is not below "
                                 f"{as_tuple(limits.high)}")
        if self.world is not None:
            raise TypeError("this NavMesh is made already")
        self.world, self.nav.capsule, self.nav.options, self.limits = world, capsule, options, limits
        self.refresh()

    def __dealloc__(self):
        clear_navmesh(&self.nav)
        free_search(&self.search)

    cdef int refresh_statics(self) except -1:
        """Builds the mesh again if a static mesh, a ladder or some water has come or gone."""
        if self.world is None:
            raise ValueError("this NavMesh has no world")
        self.world.check_readable()
        cdef const Space* space = &self.world.space
        if self.seen_edits != space.mesh_edits + 1:
            self.seen_edits, self.statics_hash = space.mesh_edits + 1, ingredients_hash(&self.nav, space, STATIC)
        cdef uint64_t wanted = (self.statics_hash + ingredients_hash(&self.nav, space, TRIGGER)) | 1
        if wanted != self.built_hash:
            self.built_hash = self.carved_hash = 0
            clear_navmesh(&self.nav)
            bake_navmesh(&self.nav, space, self.limits)
            self.built_hash = wanted
        return 0

    cdef int refresh(self) except -1:
        self.refresh_statics()
        cdef uint64_t wanted = obstacles_hash(&self.nav, &self.world.space)
        if wanted != self.carved_hash:
            self.carved_hash = 0
            carve_obstacles(&self.nav, &self.world.space)
            self.carved_hash = wanted
        return 0

    cdef bint plan(self, Vec3 start, Vec3 goal) except -1:
        self.refresh()
        return find_path(&self.nav, &self.world.space, &self.search, start, goal)

    def path(self, start, goal):
        """The corners from start to goal as [N, 3], or None where there is no way."""
        if not self.plan(read_point(start, "start"), read_point(goal, "goal")):
            return None
        return corner_positions(self.search.corners, self.search.corner_count)

    def route(self, start, goal):
        """`path` as a list of (how, corner), where how is "walk", "drop", "jump" or "ladder"."""
        if not self.plan(read_point(start, "start"), read_point(goal, "goal")):
            return None
        cdef const Corner* corners = self.search.corners
        return [(LINK_NAMES[corners[i].link], as_tuple(corners[i].position)) for i in range(self.search.corner_count)]

    def distance(self, start, goal):
        """The length of the path, or infinity."""
        cdef double total = 0
        cdef int32_t i
        if not self.plan(read_point(start, "start"), read_point(goal, "goal")):
            return INFINITY
        for i in range(1, self.search.corner_count):
            total += length(sub(self.search.corners[i].position, self.search.corners[i - 1].position))
        return total

    def nearest(self, point, max_distance=5):
        """The nearest place to stand, or None if there is none that near."""
        cdef Vec3 given = read_point(point, "point")
        cdef double reach = min(read_reach(max_distance), 4 * MAX_COORDINATE)
        cdef Walker walker
        cdef Foothold hold
        self.refresh()
        cdef NavPoint found = nearest_on_mesh(&self.nav, self.nav.triangles, given, reach, reach, reach, 1)
        start_walker(&walker, &self.world.space, &self.nav.capsule)
        if found.triangle == NO_INDEX or length(sub(found.position, given)) > reach:
            return None
        return as_tuple(hold.foot if settle_on_floor(&walker, found.position, &hold) else found.position)

    def sample(self, count, seed=0, *, reachable_from=None):
        """[count, 3] places to stand, spread evenly by area."""
        if not 0 <= operator.index(count) <= MAX_CROWD:
            raise ValueError(f"count must be from 0 to {MAX_CROWD:,}, not {count}")
        random, vertices, triangles, areas = np.random.default_rng(seed), self.vertices, self.triangles, self.areas
        if reachable_from is not None:
            areas *= self.reachable(reachable_from)
        if count and not areas.sum() > 0:
            raise ValueError("there is nowhere to stand" + ("" if reachable_from is None else f" at {reachable_from}"))
        points, wanted = np.empty((count, 3)), np.arange(count)
        for _ in range(SAMPLE_ATTEMPTS):
            if len(wanted):
                corners = vertices[triangles[random.choice(len(areas), len(wanted), p=areas / areas.sum())]]
                drawn = (random.dirichlet((1, 1, 1), len(wanted))[:, :, None] * corners).sum(axis=1)
                settled = self.settle(drawn)
                points[wanted], wanted = drawn, wanted[~settled]
        return points

    cdef object settle(self, double[:, ::1] points):
        """Moves points of the mesh to where the capsule rests, and returns for which it could."""
        cdef uint8_t[::1] settled = np.zeros(len(points), np.uint8)
        cdef Walker walker
        cdef Foothold hold
        cdef Py_ssize_t i
        self.refresh()
        start_walker(&walker, &self.world.space, &self.nav.capsule)
        for i in range(points.shape[0]):
            if settle_on_floor(&walker, (<Vec3*>&points[i, 0])[0], &hold):
                (<Vec3*>&points[i, 0])[0], settled[i] = hold.foot, True
        return np.asarray(settled).view(bool)

    cdef object table(self):
        """A row of integers for each NavTriangle, and which of them are not carved out."""
        self.refresh()
        rows = array_of(self.nav.triangles, (self.nav.triangle_count, sizeof(NavTriangle) // sizeof(int32_t)), np.int32)
        return rows, rows[:, rows.shape[1] - 1] == UNCARVED

    @property
    def vertices(self):
        """[V, 3] positions of the foot."""
        self.refresh()
        return array_of(self.nav.vertices, (self.nav.vertex_count, 3), np.float64)

    @property
    def triangles(self):
        """[T, 3] rows of `vertices`, anticlockwise from above."""
        rows, kept = self.table()
        return rows[kept][:, [2, 1, 0]]

    @property
    def neighbours(self):
        """[T, 3]: the triangle across the side from each corner to the next, or -1 on the outline."""
        rows, kept = self.table()
        return np.append(np.where(kept, np.cumsum(kept) - 1, -1), -1)[rows[kept][:, [4, 3, 5]] >> 2]

    @property
    def areas(self):
        """[T] square metres, as seen from above."""
        a, b, c = self.vertices[self.triangles].transpose(1, 0, 2)
        return np.abs(np.cross(b - a, c - a)[:, 1]) / 2

    @property
    def links(self):
        """(how, start, end) for each drop, jump and way along a ladder that is open."""
        cdef const NavLink* link
        cdef list found = []
        cdef int32_t triangle, index
        self.refresh()
        for triangle in range(self.nav.triangle_count):
            index = self.nav.triangles[triangle].first_link
            while index != NO_INDEX:
                link, index = &self.nav.links[index], self.nav.links[index].next_link
                if link.kind != WALK_LINK:
                    found.append((LINK_NAMES[link.kind], as_tuple(link.start), as_tuple(link.end)))
        return found

    @property
    def components(self):
        """[T] labels from 0, shared by triangles that are joined by walking alone."""
        _, kept = self.table()
        cdef int32_t[::1] labels = np.full(len(kept) + 1, NO_INDEX, np.int32)
        cdef int32_t triangle, count = 0
        for triangle in range(self.nav.triangle_count):
            if labels[triangle] == NO_INDEX and self.nav.triangles[triangle].carving == UNCARVED:
                flood_mesh(&self.nav, &self.search.corridor, triangle, False, &labels[0], count)
                count += 1
        return np.asarray(labels)[:len(kept)][kept]

    def reachable(self, point, *, bint back=False):
        """[T] booleans: the triangles that a path from the point reaches, or with `back`, those with a path to it."""
        cdef Vec3 start = read_point(point, "point")
        _, kept = self.table()
        cdef int32_t[::1] labels = np.full(len(kept) + 1, NO_INDEX, np.int32)
        cdef NavPoint found = snap_to_mesh(&self.nav, &self.world.space, start)
        if found.triangle != NO_INDEX:
            if back:
                flood_back(&self.nav, &self.search.corridor, found.triangle, &labels[0])
            else:
                flood_mesh(&self.nav, &self.search.corridor, found.triangle, True, &labels[0], 0)
        return np.asarray(labels)[:len(kept)][kept] == 0

    @property
    def radius(self):
        return self.nav.capsule.radius

    @property
    def height(self):
        return self.nav.capsule.height

    @property
    def step_height(self):
        return self.nav.capsule.step_height

    @property
    def slope_limit(self):
        return self.nav.capsule.slope_limit

    def __reduce__(self):
        self.refresh_statics()
        cdef const NavData* nav = &self.nav
        return copyreg.__newobj__, (NavMesh,), (
            self.world, (<char*>&nav.capsule)[:sizeof(CharacterBody)], nav.options, self.limits, self.built_hash,
            array_of(nav.vertices, (nav.static_vertex_count * sizeof(Vec3),), np.uint8).tobytes(),
            array_of(nav.statics, (nav.static_count * sizeof(NavTriangle),), np.uint8).tobytes(),
            array_of(nav.links, (nav.link_count * sizeof(NavLink),), np.uint8).tobytes())

    def __setstate__(self, tuple state not None):
        cdef NavData* nav = &self.nav
        cdef bytes capsule, vertices, triangles, links
        self.built_hash = 0
        clear_navmesh(nav)
        self.world, capsule, nav.options, self.limits, built_hash, vertices, triangles, links = state
        unpack(capsule, &nav.capsule, sizeof(CharacterBody))
        nav.vertices, nav.triangles = <Vec3*>copied(vertices), <NavTriangle*>copied(triangles)
        nav.links = <NavLink*>copied(links)
        nav.vertex_count = nav.vertex_capacity = len(vertices) // sizeof(Vec3)
        nav.triangle_count = nav.triangle_capacity = len(triangles) // sizeof(NavTriangle)
        nav.link_count = nav.link_capacity = len(links) // sizeof(NavLink)
        index_triangles(nav)
        label_islands(nav)
        self.built_hash, self.seen_edits, self.carved_hash = built_hash, 0, 0


cdef void* copied(bytes data) except NULL:
    return memcpy(zeroed(len(data), 1), <const char*>data, len(data))
