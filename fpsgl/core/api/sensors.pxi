# The data that fpsgl.sensors prepares, and the batches that look at it. That package lets one call run at a time.

from fpsgl.core.common cimport (Box, Pose, Quat, Vec3, along, f4_clamp, f4_load, f4_store, first_three, int32_t, memcpy,
                                quat_dot, quat_normalised, sub, uint32_t, uint8_t, vec3)
from fpsgl.core.geometry cimport Extent, MAX_TRIANGLES, build_mesh, free_mesh
from fpsgl.core.lighting cimport narrow
from fpsgl.core.sensors cimport (CASTS_SHADOW, CLOUD_SIZE, FARTHEST_SURFACE, Geometry, IS_SEEN, Instance, Lighting,
                                 MAP_SLOTS, MAX_SENSOR_LIGHTS, MipChain, MipLevel, PACKET, SKY_PANORAMA, SRGB_STEPS,
                                 SensorLens, SensorLight, SensorMaterial, SensorOutputs, SensorPart, SensorWorld,
                                 SkyImages, TileScratch, cast_beams, draw_tile, halve_level, place_instance, refit_part,
                                 skin_vertex, tiles_along)
# Uses arguments, baking, threads

from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport (PyThread_acquire_lock, PyThread_allocate_lock, PyThread_free_lock, PyThread_release_lock,
                               PyThread_type_lock, WAIT_LOCK)

cdef enum:
    BEAMS_A_TASK = 1024
    TASKS_BETWEEN_SIGNALS = 256
    MAX_IMAGE_SIDE = 4096  # so that a float32 can hold a texel's index


cdef void* zeroed_memory(list held, size_t size) except NULL:
    return <void*>array_data(held, np.zeros(size + 1, np.uint8), np.uint8, (-1,))


cdef void* optional_data(list held, object array, object dtype, tuple shape) except? NULL:
    return NULL if array is None else <void*>array_data(held, array, dtype, shape)


@cython.final
cdef class SensorImage:
    """Mipmaps, from uint8 [h, w, 4] square roots of linear values."""
    cdef MipChain chain
    cdef list held

    def __cinit__(self, texels):
        cdef int height = texels.shape[0], width = texels.shape[1]
        cdef MipLevel* level = self.chain.levels
        if not 0 < min(width, height) <= max(width, height) <= MAX_IMAGE_SIDE:
            raise ValueError(f"an image's sides must be from 1 to {MAX_IMAGE_SIDE}")
        self.held, self.chain.count = [], 1
        level[0] = MipLevel(<uint32_t*>array_data(self.held, texels, np.uint8, (height, width, 4)), width, height)
        while width > 1 or height > 1:
            width, height = max(width // 2, 1), max(height // 2, 1)
            level[1] = MipLevel(<uint32_t*>zeroed_memory(self.held, 4 * width * height), width, height)
            halve_level(level, level + 1)
            level += 1
            self.chain.count += 1


@cython.final
cdef class SensorMesh:
    """[N, 3] vertices; [M, 4] triangles, each with its part last; and [N, 4] attributes, or None."""
    cdef Geometry geometry
    cdef list held
    cdef Py_ssize_t vertex_count
    cdef uint32_t last_part
    cdef object posed_normals

    def __cinit__(self, vertices, triangles, normals, uvs, colors):
        self.held, self.vertex_count = [], len(vertices)
        self.geometry.triangles = <const uint32_t*>array_data(self.held, triangles, np.uint32, (-1, 4))
        triangles = self.held[0]
        self.last_part = triangles[:, 3].max()
        self.geometry.normals = <float*>optional_data(self.held, normals, np.float32, (self.vertex_count, 4))
        self.geometry.uvs = <float*>optional_data(self.held, uvs, np.float32, (self.vertex_count, 4))
        self.geometry.colors = <float*>optional_data(self.held, colors, np.float32, (self.vertex_count, 4))
        check_rows(triangles[:, :3], self.vertex_count)
        if len(triangles) > MAX_TRIANGLES:
            raise ValueError(f"a node can have {MAX_TRIANGLES:,} triangles, not {len(triangles):,}")
        cdef list used = []
        vertices = np.nan_to_num(vertices).clip(-FARTHEST_SURFACE, FARTHEST_SURFACE)
        if not build_mesh(&self.geometry.tree, <const float*>array_data(used, vertices, np.float32, (-1, 3)),
                          <const uint32_t*>array_data(used, triangles[:, :3], np.uint32, (-1, 3)), len(triangles)):
            raise MemoryError()

    def __dealloc__(self):
        free_mesh(&self.geometry.tree)

    def pose(self, vertices, normals, joints, weights, matrices):
        """Takes new [N, 4] vertices and normals, skinned by [J, 4, 4] matrices unless those are None."""
        cdef list used = []
        cdef tuple shape = (self.vertex_count, 4)
        vertices, normals = np.array(vertices, np.float32), np.array(normals, np.float32)
        cdef float* points = <float*>array_data(used, vertices, np.float32, shape)
        cdef float* turned = <float*>array_data(used, normals, np.float32, shape)
        cdef const uint32_t* bones = <uint32_t*>optional_data(used, joints, np.uint32, shape)
        cdef const float* shares = <float*>optional_data(used, weights, np.float32, shape)
        cdef const float* palette = <float*>optional_data(used, matrices, np.float32, (-1, 16))
        cdef Py_ssize_t i
        if palette != NULL:
            check_rows(joints, weights is not None and len(used[4]))
        for i in range(0, 4 * self.vertex_count, 4):
            if palette != NULL:
                skin_vertex(palette, bones + i, shares + i, points + i, turned + i)
            f4_store(points + i, f4_clamp(f4_load(points + i), -FARTHEST_SURFACE, FARTHEST_SURFACE))
        cdef Extent extent = refit_part(&self.geometry, self.geometry.tree.root, points)
        self.geometry.tree.bounds = Box(first_three(extent.low), first_three(extent.high))
        self.geometry.normals, self.posed_normals = turned, used[1]


@cython.final
cdef class SensorScene:
    """Set its layout, then place its instances. Materials, lights and the sky come as dictionaries of their fields."""
    cdef SensorWorld world
    cdef Lighting lighting
    cdef const SensorPart* parts
    cdef Py_ssize_t part_count
    cdef list meshes, held_layout, held_instances, held_lighting, scratches, workers
    cdef bint is_placed

    def __cinit__(self):
        self.meshes, self.scratches, self.workers = [], [], []

    def __dealloc__(self):
        free_mesh(&self.world.top)

    def finish_threads(self):
        """Call it before any change: an interrupt may have left the last batch's threads at their last tasks."""
        for worker in self.workers:
            if worker.ident is not None:
                worker.join()
        self.workers.clear()

    def set_layout(self, meshes, images, materials, parts):
        """`parts` are [N, 3], as `SensorPart`."""
        cdef list held = [list(images)]
        cdef Py_ssize_t i
        cdef int slot
        self.is_placed, self.held_layout, self.meshes, self.part_count = False, held, [], 0
        self.world.images = <MipChain*>zeroed_memory(held, len(images) * sizeof(MipChain))
        self.world.materials = <SensorMaterial*>zeroed_memory(held, len(materials) * sizeof(SensorMaterial))
        for i in range(len(images)):
            self.world.images[i] = (<SensorImage?>images[i]).chain
        for i in range(len(materials)):
            self.world.materials[i] = materials[i]
            for slot in range(MAP_SLOTS):
                if self.world.materials[i].maps[slot].image >= len(images):
                    raise ValueError("a material names an image that is not there")
        check_rows(parts[:, 0], len(materials))
        self.parts = <const SensorPart*>array_data(held, parts, np.int32, (-1, 3))
        self.meshes, self.part_count = list(meshes), len(parts)

    def place(self, origin, const double[:, :, ::1] matrices not None, const float[:, ::1] tints not None,
              const int32_t[:, ::1] labels not None):
        """Each row of `labels` is an instance's mesh, first part, node, number, body and flags."""
        cdef Py_ssize_t i, count = labels.shape[0], kept = 0
        if (matrices.shape[0], matrices.shape[1], matrices.shape[2], tints.shape[0], tints.shape[1],
                labels.shape[1]) != (count, 4, 4, count, 4, 6) or count > MAX_TRIANGLES:
            raise ValueError("each instance needs a matrix, a tint and six labels")
        self.is_placed, self.held_instances = False, []
        self.world.origin = vec3(origin[0], origin[1], origin[2])
        self.world.instances = <Instance*>zeroed_memory(self.held_instances, count * sizeof(Instance))
        cdef list used = []
        cdef float* corners = <float*>zeroed_memory(used, 9 * count * sizeof(float))
        cdef Instance* instance
        cdef SensorMesh mesh
        cdef Box box
        for i in range(count):
            mesh, instance = self.meshes[<object>labels[i, 0]], &self.world.instances[kept]
            if not 0 <= labels[i, 1] < self.part_count - mesh.last_part:
                raise ValueError("an instance names parts that are not there")
            instance.geometry, instance.parts = &mesh.geometry, self.parts + labels[i, 1]
            instance.node, instance.number = labels[i, 2], labels[i, 3]
            instance.body, instance.flags = labels[i, 4], labels[i, 5]
            memcpy(instance.tint, &tints[i, 0], sizeof(instance.tint))
            if instance.flags & (IS_SEEN | CASTS_SHADOW) and place_instance(instance, &matrices[i, 0, 0],
                                                                            self.world.origin, &box):
                # The third corner differs for each, or the builder would take equal boxes for copies.
                narrow(corners + 9 * kept, box.low)
                narrow(corners + 9 * kept + 3, box.high)
                narrow(corners + 9 * kept + 6, along(box.low, sub(box.high, box.low), <double>i / count))
                kept += 1
        free_mesh(&self.world.top)
        if not build_mesh(&self.world.top, corners,
                          <const uint32_t*>array_data(used, np.arange(3 * kept), np.uint32, (-1,)), kept):
            raise MemoryError()
        self.is_placed = True

    def set_lighting(self, sky, clouds, panorama, srgb, probes, lights, int most_lights):
        """`clouds` and `panorama`, which may be None, are [n, n, 4]. They and `srgb` are as in `SkyImages`."""
        cdef list held = []
        cdef Lighting lighting
        cdef SensorLight* rows = <SensorLight*>zeroed_memory(held, len(lights) * sizeof(SensorLight))
        cdef Py_ssize_t i
        for i in range(len(lights)):
            rows[i] = lights[i]
        lighting.sky, lighting.lights, lighting.light_count = sky, rows, len(lights)
        lighting.most_lights, lighting.has_probes = min(max(most_lights, 0), MAX_SENSOR_LIGHTS), probes is not None
        cdef int size = len(panorama) if lighting.sky.kind == SKY_PANORAMA else 0
        lighting.images = SkyImages(<const uint32_t*>array_data(held, clouds, np.uint8, (CLOUD_SIZE, CLOUD_SIZE, 4)),
                                    <float*>optional_data(held, panorama, np.float32, (size, size, 4)), size,
                                    <const uint8_t*>array_data(held, srgb, np.uint8, (SRGB_STEPS + 1,)))
        if probes is not None:
            held.append(read_probes(probes, &lighting.probes))
        self.lighting, self.held_lighting = lighting, held

    def look(self, lens, beams, positions, rotations, bodies, outputs, threads):
        """Fills the arrays of `outputs`, named as in `SensorOutputs`. `beams` are a lidar's, or None for cameras."""
        cdef SensorBatch batch = SensorBatch(self, lens, beams, positions, rotations, bodies, outputs)
        if not self.is_placed or (batch.out.color != NULL and (self.held_lighting is None or beams is not None)):
            raise ValueError("the scene is not ready for these outputs")
        cdef int count = min(read_threads(threads), batch.task_count), thread
        while len(self.scratches) < count:
            self.scratches.append(np.zeros(sizeof(TileScratch), np.uint8))
        try:  # threads are made afresh, since a pool does not survive a fork
            for thread in range(1, count):
                worker = threading.Thread(target=batch.work, args=(self.scratches[thread], batch.task_count))
                self.workers.append(worker)
                worker.start()
            while count and batch.work(self.scratches[0], TASKS_BETWEEN_SIGNALS):
                PyErr_CheckSignals()
        finally:
            batch.take(batch.task_count)
            self.finish_threads()


@cython.final
@cython.internal
cdef class SensorBatch:
    """Threads take its tasks in turn. A task is a tile of a view, or a run of a lidar's beams."""
    cdef SensorScene scene
    cdef SensorLens lens
    cdef SensorOutputs out
    cdef const Vec3* beams
    cdef const Vec3* positions
    cdef Quat* rotations
    cdef const int32_t* bodies
    cdef list held
    cdef Py_ssize_t pixels, tasks_a_view, task_count, taken
    cdef PyThread_type_lock lock

    def __cinit__(self, SensorScene scene, lens, beams, positions, rotations, bodies, outputs):
        cdef list held = []
        cdef Py_ssize_t count, i
        self.scene, self.lens, self.held, self.lock = scene, lens, held, PyThread_allocate_lock()
        if self.lock == NULL:
            raise MemoryError()
        if min(self.lens.width, self.lens.height) < 1:
            raise ValueError("a view needs pixels")
        positions = read_rows(positions, "positions", 1e12)
        count, self.pixels = len(positions), <Py_ssize_t>self.lens.width * self.lens.height
        self.positions = <const Vec3*>array_data(held, positions, np.float64, (count, 3))
        self.rotations = <Quat*>array_data(held, read_rows(rotations, "rotations", 1e6, 4, count), np.float64, (-1,))
        for i in range(count):
            if quat_dot(self.rotations[i], self.rotations[i]) < 1e-12:
                raise ValueError(f"rotations must be quaternions (x, y, z, w), but row {i} is zero")
            self.rotations[i] = quat_normalised(self.rotations[i])
        self.bodies = <int32_t*>optional_data(held, bodies, np.int32, (count,))
        self.beams = <Vec3*>optional_data(held, beams, np.float64, (self.pixels, 3))
        self.out.color = <uint8_t*>optional_data(held, outputs.get("color"), np.uint8, (count, self.pixels, 3))
        self.out.depth = <float*>optional_data(held, outputs.get("depth"), np.float32, (count, self.pixels))
        self.out.normals = <float*>optional_data(held, outputs.get("normals"), np.float32, (count, self.pixels, 3))
        self.out.ids = <int32_t*>optional_data(held, outputs.get("ids"), np.int32, (count, self.pixels))
        self.out.parts = <int32_t*>optional_data(held, outputs.get("parts"), np.int32, (count, self.pixels))
        self.out.instances = <int32_t*>optional_data(held, outputs.get("instances"), np.int32, (count, self.pixels))
        self.tasks_a_view = (tiles_along(self.lens.width) * tiles_along(self.lens.height) if beams is None
                             else (self.pixels + BEAMS_A_TASK - 1) // BEAMS_A_TASK)
        self.task_count = count * self.tasks_a_view

    def __dealloc__(self):
        if self.lock != NULL:
            PyThread_free_lock(self.lock)

    cdef Py_ssize_t take(self, Py_ssize_t count) noexcept nogil:
        PyThread_acquire_lock(self.lock, WAIT_LOCK)
        cdef Py_ssize_t first = self.taken
        self.taken += count
        PyThread_release_lock(self.lock)
        return first

    def work(self, uint8_t[::1] scratch, Py_ssize_t most):
        """Whether there may be more to do."""
        cdef Py_ssize_t task = 0, view, first, stop, beam
        cdef int32_t body
        cdef Pose pose
        with nogil:
            for _ in range(most):
                task = self.take(1)
                if task >= self.task_count:
                    break
                view, first = task // self.tasks_a_view, task % self.tasks_a_view
                pose.position, pose.rotation = self.positions[view], self.rotations[view]
                body = -1 if self.bodies == NULL else self.bodies[view]
                if self.beams == NULL:
                    draw_tile(&self.scene.world, &self.scene.lighting, &self.lens, pose, body, view, <int>first,
                              &self.out, <TileScratch*>&scratch[0])
                    continue
                stop = min((first + 1) * BEAMS_A_TASK, self.pixels)
                for beam in range(first * BEAMS_A_TASK, stop, 4):
                    cast_beams(&self.scene.world, &self.lens, pose, body, self.beams + beam,
                               <int>min(stop - beam, PACKET), view * self.pixels + beam, &self.out)
        return task < self.task_count
