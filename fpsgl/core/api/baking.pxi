# The steps of a light bake, which fpsgl/lighting/ puts in order. Each is short, and releases the GIL.

from fpsgl.core.common cimport (calloc, f4_add, f4_load, f4_mul, f4_splat, f4_store, free, int32_t, malloc, uint32_t,
                                uint8_t, unit_or, vec3)
from fpsgl.core.geometry cimport build_mesh
from fpsgl.core.lighting cimport (Bake, BakeMaterial, BspNode, Clustering, Lamp, LightSources, Partition, ProbeFace,
                                  ProbeGrid, ProbeLight, Surfaces, average_samples, cell_count, clear_samples,
                                  coarse_size, denoise_side, find_neighbours, free_bake, keep_as_direct, lay_out_cell,
                                  lay_out_coarse_cell, locate_sample, narrow, pack_light, place_probes, probe_light,
                                  sample_air, trace_bounce, trace_direct, weigh_needs)
# Uses arguments

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

BAKE_MATERIAL = np.dtype([
    ("albedo", "f4", 3), ("emission", "f4", 3), ("coverage", "f4"), ("cutoff", "f4"), ("emitter_density", "f4"),
    ("has_alpha", "i4"), ("double_sided", "i4"), ("casts_shadow", "i4"), ("maps", "i4", (2, 5)),
])

cdef enum:
    MAX_GRID_CELLS = 8_000_000


cdef const void* array_data(list held, object array, object dtype, tuple shape) except? NULL:
    """Of an array that `held` then keeps alive. -1 in `shape` is any length."""
    array = np.ascontiguousarray(array, dtype).reshape(shape)
    held.append(array)
    cdef Py_buffer view  # `array.ctypes` takes several times as long, and a frame asks for the light at the eye
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    PyBuffer_Release(&view)
    return view.buf


cdef int check_rows(object rows, Py_ssize_t count) except -1:
    if rows.size and not 0 <= rows.min() <= rows.max() < count:
        raise ValueError(f"indices must be from 0 to {count - 1}")
    return 0


cdef int read_grid_shape(object shape, ProbeGrid* grid) except -1:
    cdef int axis
    grid.origin = vec3(shape.origin[0], shape.origin[1], shape.origin[2])
    grid.spacing = read_number(shape.spacing, "spacing", 1e-30, 1e30)
    for axis in range(3):
        grid.cubes[axis], grid.before[axis], grid.size[axis] = shape.cubes[axis], shape.before[axis], shape.size[axis]
        if not (0 <= grid.before[axis] <= 128 and 0 < grid.cubes[axis] <= MAX_GRID_CELLS
                and 0 <= shape.size[axis] - shape.before[axis] - shape.cubes[axis] <= 128):
            raise ValueError(f"{shape} is no grid")
    if <double>grid.size[0] * grid.size[1] * grid.size[2] > MAX_GRID_CELLS:
        raise ValueError(f"a grid can have {MAX_GRID_CELLS:,} cells")
    return 0


cdef list read_probes(object probes, ProbeGrid* grid):
    """From a `LightProbes`, which has checked its links. Keep the list for as long as the grid is used."""
    cdef list held = []
    read_grid_shape(probes.grid, grid)
    grid.tree = <const BspNode*>array_data(held, probes.tree, np.int32, (-1, 4))
    grid.blocks = <const uint32_t*>array_data(held, probes.blocks, np.uint32, (-1, 48))
    return held


def sample_probes(probes, const double[:, ::1] points not None, const double[:, ::1] normals not None):
    cdef ProbeGrid grid
    cdef ProbeLight light
    cdef Py_ssize_t i
    if points.shape[0] != normals.shape[0] or points.shape[1] != 3 or normals.shape[1] != 3:
        raise ValueError("points and normals must both have shape [N, 3]")
    held = read_probes(probes, &grid)
    result = np.empty((points.shape[0], 4), np.float32)
    cdef float[:, ::1] out = result
    with nogil:
        for i in range(points.shape[0]):
            light = probe_light(&grid, vec3(points[i, 0], points[i, 1], points[i, 2]),
                                unit_or(vec3(normals[i, 0], normals[i, 1], normals[i, 2]), vec3(0, 1, 0)))
            narrow(&out[i, 0], light.color)
            out[i, 3] = <float>light.sky
    del held
    return result


def pack_probes(const int32_t[:, ::1] corners not None, const float[:, :, ::1] light not None,
                const float[:, :, ::1] other not None, float share):
    """The blocks of regions with these probes, whose light is mixed with a share of another."""
    cdef Py_ssize_t i, face, corner
    cdef float mixed[4]
    if corners.shape[1] != 8 or not np.shape(light) == np.shape(other) == (len(light), 6, 4):
        raise ValueError("corners must have shape [N, 8], and light [M, 6, 4]")
    check_rows(np.asarray(corners), len(light))
    result = np.empty((len(corners), 6, 8), np.uint32)
    cdef uint32_t[:, :, ::1] blocks = result
    cdef uint32_t[:, ::1] packed = np.empty((len(light), 6), np.uint32)
    with nogil:
        for i in range(light.shape[0]):
            for face in range(6):
                f4_store(mixed, f4_add(f4_mul(f4_load(&light[i, face, 0]), f4_splat(1 - share)),
                                       f4_mul(f4_load(&other[i, face, 0]), f4_splat(share))))
                packed[i, face] = pack_light(mixed)
        for i in range(corners.shape[0]):
            for face in range(6):
                for corner in range(8):
                    blocks[i, face, corner] = packed[corners[i, corner], face]
    return result


@cython.final
cdef class ProbeBaker:
    """Lengths are in spacings past the grid's origin. Only calls of `trace` may overlap, on different samples."""
    cdef Bake bake
    cdef LightSources sources
    cdef Partition cell
    cdef Clustering clustering
    cdef list held
    cdef int stage
    cdef int32_t done  # of that stage's items

    def __cinit__(self, grid, soup, lamps, sky, glare, int headroom):
        cdef Surfaces* surfaces = &self.bake.surfaces
        cdef list held = []
        cdef int32_t count = len(soup.triangles), cells
        cdef bint built
        self.held, self.bake.headroom = held, min(max(headroom, 0), 64)
        read_grid_shape(grid, &self.bake.grid)
        maps = soup.materials["maps"].astype(np.int64)
        check_rows(np.stack([maps[..., 0], maps[..., 0] + maps[..., 1] * maps[..., 2] - 1]), len(soup.texels))
        check_rows(maps[..., 1:3] - 1, 4096)
        check_rows(soup.triangles, len(soup.vertices))
        check_rows(soup.material_rows, len(soup.materials))
        check_rows(soup.emitters, count)
        if not np.abs(soup.vertices).max(initial=0) < 1e12:
            raise ValueError("the level is too large to light")
        surfaces.vertices = <const float*>array_data(held, soup.vertices, np.float32, (len(soup.vertices), 3))
        surfaces.uvs = <const float*>array_data(held, soup.uvs, np.float32, (len(soup.vertices), 4))
        surfaces.colors = <const float*>array_data(held, soup.colors, np.float32, (len(soup.vertices), 4))
        surfaces.texels = <const float*>array_data(held, soup.texels, np.float32, (len(soup.texels), 4))
        surfaces.triangles = <const uint32_t*>array_data(held, soup.triangles, np.uint32, (count, 3))
        surfaces.material_rows = <const int32_t*>array_data(held, soup.material_rows, np.int32, (count,))
        surfaces.materials = <const BakeMaterial*>array_data(held, soup.materials, BAKE_MATERIAL, (-1,))
        self.sources = LightSources(
            <const Lamp*>array_data(held, lamps, np.float32, (len(lamps), 13)), len(lamps),
            <const int32_t*>array_data(held, soup.emitters, np.int32, (-1,)),
            <const double*>array_data(held, soup.emitter_shares, np.float64, (len(soup.emitters),)), len(soup.emitters),
            <const float*>array_data(held, sky, np.float32, (max(len(sky), 1), len(sky) or 1, 3)), len(sky),
            <const float*>array_data(held, glare, np.float32, (len(glare), 6)), len(glare))
        self.bake.node_count = self.bake.node_capacity = cells = cell_count(&self.bake.grid)
        self.bake.tree = <BspNode*>calloc(cells, sizeof(BspNode))
        self.bake.first_regions = <int32_t*>calloc(2 * cells + 1, sizeof(int32_t))
        self.bake.cell_kinds = <uint8_t*>calloc(cells, 1)
        with nogil:
            built = build_mesh(&surfaces.mesh, surfaces.vertices, surfaces.triangles, count)
        if not (built and self.bake.tree and self.bake.first_regions and self.bake.cell_kinds):
            raise MemoryError

    def __dealloc__(self):
        free_bake(&self.bake)
        free(self.cell.polygons)

    cdef int32_t stage_size(self) noexcept nogil:
        cdef int32_t size = 1
        cdef int axis
        for axis in range(3):
            size *= (coarse_size(&self.bake.grid, axis) if self.stage & 1 else self.bake.grid.size[axis]) + (
                self.stage >> 1)
        return size if self.stage < 4 else self.bake.sample_count

    def lay_out(self, int items):
        """Does some more of it: cells, coarse cells, the corners of each, and samples. True once it is all done."""
        cdef Bake* bake = &self.bake
        with nogil:
            while items > 0 and self.stage < 5 and not bake.out_of_memory:
                if self.done == self.stage_size():
                    self.stage, self.done, bake.grid.tree = self.stage + 1, 0, bake.tree
                    if self.stage == 5:
                        self.finish_layout()
                    continue
                if self.stage == 0:
                    lay_out_cell(bake, &self.cell, &self.clustering, self.done)
                elif self.stage == 1:
                    lay_out_coarse_cell(bake, self.done)
                elif self.stage < 4:
                    place_probes(bake, &self.clustering, self.done, self.stage == 3)
                else:
                    locate_sample(bake, self.done)
                self.done, items = self.done + 1, items - 1
        if bake.out_of_memory:
            raise MemoryError
        return self.stage == 5

    cdef void finish_layout(self) noexcept nogil:
        cdef Bake* bake = &self.bake
        sample_air(bake)
        clear_samples(bake)
        bake.faces = <ProbeFace*>calloc(6 * <size_t>bake.probe_count, sizeof(ProbeFace))
        bake.neighbours = <int32_t*>calloc(6 * <size_t>bake.probe_count, sizeof(int32_t))
        bake.out_of_memory |= bake.faces == NULL or bake.neighbours == NULL
        if not bake.out_of_memory:
            find_neighbours(bake)

    cdef Bake* ready(self) except NULL:
        if self.stage < 5 or self.bake.out_of_memory:
            raise ValueError("the probes have not been laid out")
        return &self.bake

    @property
    def sample_counts(self):
        return self.ready().surface_sample_count, self.bake.sample_count

    def trace(self, int32_t start, int32_t stop, double rays_a_need, uint32_t seed):
        """With no rays, it traces direct light. Its random numbers depend on `start` and `seed` alone."""
        cdef Bake* bake = self.ready()
        start, stop = max(start, 0), min(stop, bake.sample_count)
        with nogil:
            if rays_a_need > 0:
                trace_bounce(bake, &self.sources, start, stop, min(rays_a_need, 1e3), seed)
            else:
                trace_direct(bake, &self.sources, start, stop)

    def average(self, bint is_direct=False, bint forget=False):
        cdef Bake* bake = self.ready()
        with nogil:
            average_samples(bake, bake.sample_count)
            if is_direct:
                keep_as_direct(bake)
            if forget:
                clear_samples(bake)

    def denoise(self):
        cdef Bake* bake = self.ready()
        cdef ProbeFace* scratch = <ProbeFace*>malloc(bake.probe_count * sizeof(ProbeFace))
        cdef int side
        if scratch == NULL:
            raise MemoryError
        with nogil:
            for side in range(6):
                denoise_side(bake, side, scratch)
        free(scratch)

    def weigh_needs(self):
        cdef Bake* bake = self.ready()
        cdef double total
        with nogil:
            total = weigh_needs(bake)
        return total

    def layout(self):
        """The tree, and each region's probes and anchor."""
        cdef Bake* bake = self.ready()
        regions = np.asarray(<int32_t[:bake.region_count, :12]><int32_t*>bake.regions)
        tree = np.array(<int32_t[:bake.node_count, :4]><int32_t*>bake.tree)
        return tree, regions[:, :8].copy(), regions[:, 8:11].copy().view(np.float32)

    def light(self):
        cdef Bake* bake = self.ready()
        return np.asarray(<float[:bake.probe_count, :6, :10]><float*>bake.faces)[..., :4].copy()
