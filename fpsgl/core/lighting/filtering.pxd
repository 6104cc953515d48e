# From samples to probes: weighted means, the denoiser, and where the next rays are most needed.

from fpsgl.core.common cimport (Vec3, f4, f4_add, f4_load, f4_mul, f4_splat, f4_store, int32_t, int64_t, memcpy, sqrt,
                                uint8_t)
from fpsgl.core.lighting.layout cimport SAMPLES_A_CELL, face_of
from fpsgl.core.lighting.probe_grid cimport CubeFaces, corner_weights, faces_towards, find_region
from fpsgl.core.lighting.regions cimport Bake, ProbeFace, Sample, sample_normal
from fpsgl.core.lighting.surfaces cimport brightness, widened

cdef enum:
    EVEN_NEED = 16

cdef extern from *:
    const double NOISE_WIDTH "12.0"  # variances: neighbours that differ by less are taken to differ by chance
    const double NEVER_EXACT "0.0004"  # the least variance, of the brightness squared
    const double AIR_NEED "0.7"  # of a surface's
    const double UNSEEN_LIGHT "0.004"  # of the level's mean: noise in anything darker does not show


cdef inline void average_samples(Bake* bake, int32_t count) noexcept nogil:
    """Each face becomes the mean of the samples that would read it, by their weights in that lookup."""
    cdef const Sample* sample
    cdef ProbeFace* face
    cdef CubeFaces faces
    cdef Vec3 within
    cdef float weights[8]
    cdef float weight, each, mean
    cdef f4 light
    cdef int64_t i
    cdef int axis, corner
    for i in range(6 * <int64_t>bake.probe_count):
        face = &bake.faces[i]
        f4_store(face.light, f4_splat(0))
        face.area = face.variance = face.spread = 0
    for i in range(count):
        sample = &bake.samples[i]
        if sample.rays == 0:
            continue
        find_region(&bake.grid, widened(sample.position), &within)
        corner_weights(within, weights)
        faces, each = faces_towards(sample_normal(sample)), 1 / sample.rays
        light = f4_mul(f4_load(sample.light), f4_splat(each))
        for axis in range(3):
            for corner in range(8 if faces.weight[axis] > 0 else 0):
                face = &bake.faces[6 * <size_t>bake.regions[sample.region].probes[corner] + faces.face[axis]]
                weight = weights[corner] * <float>(faces.weight[axis] * faces.weight[axis]) * sample.area
                f4_store(face.light, f4_add(f4_load(face.light), f4_mul(light, f4_splat(weight))))
                face.area += weight
                face.variance += weight * weight * each
                face.spread += weight * sample.squares * each
    for i in range(6 * <int64_t>bake.probe_count):
        face = &bake.faces[i]
        if face.area > 1e-12:
            each = 1 / face.area
            f4_store(face.light, f4_mul(f4_load(face.light), f4_splat(each)))
            mean, weight = <float>brightness(widened(face.light)), face.variance * each * each  # 1 / the rays' number
            face.spread = max(face.spread * each - mean * mean, 0.0) + mean * mean * weight
            face.variance = face.spread * weight
        else:
            face.area = 0


cdef inline void clear_samples(Bake* bake) noexcept nogil:
    cdef int32_t i
    for i in range(bake.sample_count):
        f4_store(bake.samples[i].light, f4_splat(0))
        bake.samples[i].squares = bake.samples[i].rays = 0
        bake.samples[i].need = EVEN_NEED


cdef inline void keep_as_direct(Bake* bake) noexcept nogil:
    cdef int64_t i
    for i in range(6 * <int64_t>bake.probe_count):
        memcpy(bake.faces[i].direct, bake.faces[i].light, 3 * sizeof(float))
        f4_store(bake.faces[i].light, f4_splat(0))


cdef inline ProbeFace denoised(const Bake* bake, int32_t probe, int side) noexcept nogil:
    """A bilateral filter, guided by variance. The air takes light from surfaces, and gives next to none back."""
    cdef ProbeFace own = bake.faces[6 * <size_t>probe + side]
    cdef const ProbeFace* other
    cdef double mean = brightness(widened(own.light)), total = own.area > 0, weight, step, noise
    cdef double variance = own.variance, spread = own.spread, area = 0
    cdef f4 light = f4_mul(f4_load(own.light), f4_splat(<float>total))
    cdef int i
    for i in range(6):
        if bake.neighbours[6 * <size_t>probe + i] < 0:
            continue
        other = &bake.faces[6 * <size_t>bake.neighbours[6 * <size_t>probe + i] + side]
        weight = area = other.area
        if own.area > 0:
            step = brightness(widened(other.light)) - mean
            noise = NOISE_WIDTH * (own.variance + other.variance + NEVER_EXACT * mean * mean) + 1e-30
            weight = max(1 - step * step / noise, 0.0)
            weight *= weight * min(area / own.area, 1.0) * 0.7
        light = f4_add(light, f4_mul(f4_load(other.light), f4_splat(<float>weight)))
        total, spread = total + weight, spread + weight * other.spread
        variance += weight * weight * other.variance
    for i in range(6 if total == 0 else 0):  # in a nook, where no sample faces this way
        other = &bake.faces[6 * <size_t>probe + i]
        light, total = f4_add(light, f4_mul(f4_load(other.light), f4_splat(other.area))), total + other.area
    if total > 0:
        f4_store(own.light, f4_mul(light, f4_splat(<float>(1 / total))))
        # Neighbours share rays, so the variance falls less than that of a mean of independent values.
        own.variance = <float>sqrt(variance / (total * total) * (own.variance if own.area > 0 else variance / total))
        own.spread, own.area = <float>(spread / total), own.area if own.area > 0 else <float>max(1e-3 * total, 1e-12)
    return own


cdef inline void denoise_side(Bake* bake, int side, ProbeFace* scratch) noexcept nogil:
    cdef int32_t probe
    for probe in range(bake.probe_count):
        scratch[probe] = denoised(bake, probe, side)
    for probe in range(bake.probe_count):
        bake.faces[6 * <size_t>probe + side] = scratch[probe]


cdef inline double weigh_needs(Bake* bake) noexcept nogil:
    """Rays go where one is least sure, as a share of all the light there. Returns the sum of the needs."""
    cdef Sample* sample
    cdef const ProbeFace* face
    cdef double unseen = 1e-20, total = 0, spread, light
    cdef int64_t i, count = 6 * <int64_t>bake.probe_count
    cdef int corner, side
    for i in range(count):
        unseen += brightness(widened(bake.faces[i].light)) * UNSEEN_LIGHT / count
    for i in range(bake.sample_count):
        sample, spread, light = &bake.samples[i], 0, 0
        side = face_of(sample_normal(sample))
        for corner in range(8):
            face = &bake.faces[6 * <size_t>bake.regions[sample.region].probes[corner] + side]
            spread += face.spread / 8
            light += (brightness(widened(face.light)) + 0.25 * brightness(widened(face.direct))) / 8
        spread = EVEN_NEED * sqrt(spread) / (light + unseen)
        spread *= sqrt(spread / EVEN_NEED)
        spread *= sqrt(min(sample.area * SAMPLES_A_CELL, 1.0)) if i < bake.surface_sample_count else AIR_NEED
        sample.need = <uint8_t>min(spread, 255.0) if spread > 2 else 2
        total += sample.need
    return total
