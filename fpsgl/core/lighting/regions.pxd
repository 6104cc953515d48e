# What a bake works on, and which of its pieces of space belong together.

from fpsgl.core.common cimport Vec3, component, floor, free, int32_t, int8_t, memset, reserve, uint8_t, unit_or, vec3
from fpsgl.core.geometry cimport free_mesh
from fpsgl.core.lighting.probe_grid cimport BspNode, ProbeGrid
from fpsgl.core.lighting.surfaces cimport Surfaces, in_sight, narrow

cdef enum:
    MAX_CLUSTERED = 208  # eight cells of MAX_PIECES

cdef extern from *:
    const double LEAST_VOLUME "0.02"  # cells: a sliver still has a say

ctypedef struct Region:
    int32_t probes[8]
    float anchor[3]  # a point well inside it
    float volume

ctypedef struct Sample:
    # A point whose light is traced, on a surface or in the air. Probes are weighted means of the samples round them.
    float position[3]
    int32_t region
    int8_t normal[3]
    uint8_t need  # its share of the next rays
    float area
    float light[4]  # the sum of its rays' radiance, and how many reached the sky
    float squares  # the sum of their brightness squared
    float rays

ctypedef struct ProbeFace:
    float light[4]  # irradiance / pi of the sky and of bounces, and the share of open sky
    float direct[3]  # that of the sun and lamps, which is only used to bounce
    float area  # of its samples
    float variance  # of its brightness
    float spread  # the variance of one ray's

ctypedef struct Bake:
    ProbeGrid grid
    Surfaces surfaces
    BspNode* tree
    Region* regions
    Sample* samples
    ProbeFace* faces  # six a probe
    int32_t* neighbours  # six a probe, or -1
    int32_t* first_regions  # of each cell, and then of each coarse cell
    uint8_t* cell_kinds
    int32_t node_count, node_capacity, region_count, region_capacity, sample_count, sample_capacity
    int32_t surface_sample_count  # these come first
    int32_t probe_count
    int headroom  # cells over a floor that a character may fill
    bint out_of_memory

ctypedef struct Clustering:
    int count
    Vec3 anchors[MAX_CLUSTERED]
    double volumes[MAX_CLUSTERED]
    bint is_open[MAX_CLUSTERED]  # those that are need no ray between them
    int leaders[MAX_CLUSTERED]  # the result: the largest member of each one's cluster
    float seen[MAX_CLUSTERED][MAX_CLUSTERED]


cdef inline void add_to_clustering(Clustering* c, Vec3 anchor, double volume, bint is_open) noexcept nogil:
    c.anchors[c.count], c.volumes[c.count], c.is_open[c.count] = anchor, volume + LEAST_VOLUME, is_open
    c.leaders[c.count] = c.count
    c.count += 1


cdef inline void cluster_by_sight(Clustering* c, const Surfaces* surfaces, double least_seen) noexcept nogil:
    """Average-linkage clustering: two clusters join while at least this share of the one sees the other.

    So a wall always parts them, and so does a wall with a small hole, but a pillar does not.
    """
    cdef double totals[MAX_CLUSTERED]
    cdef double most
    cdef int i, j, kept = 0, gone = 0
    for i in range(c.count):
        totals[i] = c.volumes[i]
        for j in range(i):
            c.seen[i][j] = (c.is_open[i] and c.is_open[j]) or in_sight(surfaces, c.anchors[i], c.anchors[j])
            c.seen[j][i] = c.seen[i][j]
    while True:
        most = 0
        for i in range(c.count):
            for j in range(i if c.leaders[i] == i else 0):
                if c.leaders[j] == j and c.seen[i][j] > most:
                    most, kept, gone = c.seen[i][j], i, j
        if most < least_seen:
            return
        if c.volumes[gone] > c.volumes[kept]:
            kept, gone = gone, kept
        totals[kept] += totals[gone]
        for i in range(c.count):
            if i != kept and i != gone:
                c.seen[kept][i] += (c.seen[gone][i] - c.seen[kept][i]) * <float>(totals[gone] / totals[kept])
                c.seen[i][kept] = c.seen[kept][i]
            if c.leaders[i] == gone:
                c.leaders[i] = kept


cdef inline int32_t add_region(Bake* bake, Vec3 anchor, double volume) noexcept nogil:
    if not reserve(<void**>&bake.regions, &bake.region_capacity, bake.region_count + 1, sizeof(Region)):
        bake.out_of_memory = True
        return 0
    narrow(bake.regions[bake.region_count].anchor, anchor)
    bake.regions[bake.region_count].volume = <float>volume
    bake.region_count += 1
    return bake.region_count - 1


cdef inline void add_sample(Bake* bake, Vec3 position, Vec3 normal, double area, int32_t region) noexcept nogil:
    if not reserve(<void**>&bake.samples, &bake.sample_capacity, bake.sample_count + 1, sizeof(Sample)):
        bake.out_of_memory = True
        return
    cdef Sample* sample = &bake.samples[bake.sample_count]
    cdef int axis
    memset(sample, 0, sizeof(Sample))
    narrow(sample.position, position)
    for axis in range(3):
        sample.normal[axis] = <int8_t>floor(127 * component(normal, axis) + 0.5)
    sample.area, sample.region = <float>area, region
    bake.sample_count += 1


cdef inline Vec3 sample_normal(const Sample* sample) noexcept nogil:
    return unit_or(vec3(sample.normal[0], sample.normal[1], sample.normal[2]), vec3(0, 1, 0))


cdef inline void free_bake(Bake* bake) noexcept nogil:
    free_mesh(&bake.surfaces.mesh)
    free(bake.tree)
    free(bake.regions)
    free(bake.samples)
    free(bake.faces)
    free(bake.neighbours)
    free(bake.first_regions)
    free(bake.cell_kinds)
    memset(bake, 0, sizeof(Bake))
