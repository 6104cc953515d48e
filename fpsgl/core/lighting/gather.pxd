# Traces the light that reaches samples. A ray takes the light of the surface that it meets from the probes, so each
# pass adds a bounce, as in radiosity. All light here is irradiance / pi, which times an albedo is radiance.

from fpsgl.core.common cimport (Vec3, absolute, add, along, clamp, component, copysign, dot, f4, f4_add, f4_load,
                                f4_mul, f4_splat, f4_store, fabs, int32_t, negated, scaled, sqrt, sub, uint64_t,
                                unit_or, vec3)
from fpsgl.core.lighting.layout cimport face_of, fraction_of
from fpsgl.core.lighting.probe_grid cimport CubeFaces, LOOKUP_BIAS, corner_weights, faces_towards, find_region
from fpsgl.core.lighting.regions cimport Bake, ProbeFace, Sample, sample_normal
from fpsgl.core.lighting.surfaces cimport (BakeMaterial, ENDLESS, EVERY_SURFACE, SHADOW_CASTERS, SurfaceHit, Surfaces,
                                           WAVEFRONT, WRAP_CLAMP, base_color, brightness, coverage_at, filtered,
                                           first_surface, front_normal, material_of, nearest_triangles, next_random,
                                           sphere_point, stopping_surface, texel_at, triangle_corner, widened,
                                           wrapped_texel)

cdef enum:
    EMITTER_CANDIDATES = 2

cdef extern from *:
    const double HALF_TURN "3.141592653589793"
    const double R2_FIRST "0.7548776662466927"  # the steps of Roberts's R2 sequence
    const double R2_SECOND "0.5698402909980532"
    const double NEAREST_LAMP "0.02"  # cells squared: nearer than this, one sample would stand for too much light
    const double FAINT_EMITTER "0.5"  # of the light already there: one that gives less is traced only at times

ctypedef struct Lamp:
    float position[4]  # the last is 0 for a directional light, and the rest then point at it
    float color[3]
    float inverse_range_squared
    float cone[4]  # dot(the first three, the direction to the lamp) + the last is a spot's falloff
    float casts_shadow

ctypedef struct LightSources:
    const Lamp* lamps
    int32_t lamp_count
    const int32_t* emitters  # rows of emissive triangles
    const double* emitter_shares  # of their power, summed
    int32_t emitter_count
    const float* sky  # an octahedral map of radiance, with +Y in the middle
    int32_t sky_size
    const float* glare  # the brightest parts of the sky, which it leaves out: a direction and an irradiance each
    int32_t glare_count

ctypedef struct BounceRays:  # waiting to be traced together
    int count
    Sample* samples[WAVEFRONT]
    Vec3 origins[WAVEFRONT]
    Vec3 directions[WAVEFRONT]
    double chances[WAVEFRONT]  # for picking a spot of glare

ctypedef struct LightChoice:
    # A reservoir for resampled importance sampling (Talbot 2005): of many candidates, one gets a shadow ray.
    Vec3 light, offset
    double total
    double reach  # in offsets; 0 where it needs no ray


cdef inline void offer_light(LightChoice* choice, Vec3 light, Vec3 offset, double reach,
                             uint64_t* random) noexcept nogil:
    cdef double weight = brightness(light)
    if weight > 0:
        choice.total += weight
        if next_random(random) * choice.total <= weight:
            choice.light, choice.offset, choice.reach = scaled(light, 1 / weight), offset, reach


cdef inline Vec3 chosen_light(const LightChoice* choice, const Surfaces* surfaces, Vec3 point, int blockers,
                              uint64_t* random) noexcept nogil:
    if choice.total == 0:
        return vec3(0, 0, 0)
    if choice.reach > 0 and first_surface(surfaces, point, choice.offset, choice.reach, blockers, random).row >= 0:
        return vec3(0, 0, 0)
    return scaled(choice.light, choice.total)


cdef inline Vec3 lamp_light(const Surfaces* surfaces, const LightSources* sources, Vec3 point, Vec3 normal,
                            uint64_t* random) noexcept nogil:
    """Of the sun and the lamps, with the falloffs of KHR_lights_punctual."""
    cdef LightChoice choice
    cdef const Lamp* lamp
    cdef Vec3 offset, towards
    cdef double squared, spent, cone, falloff
    cdef int32_t i
    choice.total = 0
    for i in range(sources.lamp_count):
        lamp = &sources.lamps[i]
        offset = along(widened(lamp.position), point, -lamp.position[3])
        squared = dot(offset, offset)
        spent = squared * lamp.inverse_range_squared
        if spent < 1 and dot(offset, normal) > 0:
            towards = scaled(offset, 1 / sqrt(squared))
            cone = clamp(dot(widened(lamp.cone), towards) + lamp.cone[3], 0, 1)
            falloff = (1 - spent * spent) * cone * cone / max(squared, NEAREST_LAMP)
            offer_light(&choice, scaled(widened(lamp.color), falloff * dot(towards, normal) / HALF_TURN), offset,
                        lamp.casts_shadow * (0.999 if lamp.position[3] else ENDLESS), random)
    return chosen_light(&choice, surfaces, point, SHADOW_CASTERS, random)


cdef inline Vec3 emission_at(const Surfaces* surfaces, SurfaceHit hit, double geometry) noexcept nogil:
    """Weighted for a ray that was aimed by its cosine, by the balance heuristic (Veach 1997).

    `geometry` is both cosines over pi times the distance squared: that ray's chance for each unit of area.
    """
    cdef const BakeMaterial* material = material_of(surfaces, hit.row)
    if material.emission[0] + material.emission[1] + material.emission[2] == 0 or not geometry > 0:
        return vec3(0, 0, 0)
    return scaled(filtered(widened(material.emission), widened(texel_at(surfaces, hit, 1))),
                  1 / (1 + EMITTER_CANDIDATES * material.emitter_density / geometry))


cdef inline Vec3 emitter_light(const Surfaces* surfaces, const LightSources* sources, Vec3 point, Vec3 normal,
                               double faint, uint64_t* random) noexcept nogil:
    """The other half of `emission_at`: rays aimed at emissive triangles."""
    cdef LightChoice choice
    cdef SurfaceHit hit
    cdef Vec3 first, offset
    cdef double share, facing, squared, root
    cdef int32_t low, high
    cdef int i
    choice.total = 0
    for i in range(EMITTER_CANDIDATES):
        share, low, high = (i + next_random(random)) / EMITTER_CANDIDATES, 0, sources.emitter_count - 1
        while low < high:
            if sources.emitter_shares[(low + high) // 2] > share:
                high = (low + high) // 2
            else:
                low = (low + high) // 2 + 1
        root, share = sqrt(next_random(random)), next_random(random)
        hit = SurfaceHit(0, <float>(root * share), <float>(root * (1 - share)), sources.emitters[low])
        first = triangle_corner(surfaces, hit.row, 0)
        offset = along(along(sub(first, point), sub(triangle_corner(surfaces, hit.row, 1), first), hit.u),
                       sub(triangle_corner(surfaces, hit.row, 2), first), hit.v)
        if dot(offset, normal) > 0:
            facing, squared = -dot(offset, front_normal(surfaces, hit.row)), dot(offset, offset)
            facing = fabs(facing) if material_of(surfaces, hit.row).double_sided else facing
            offer_light(&choice, scaled(emission_at(surfaces, hit, facing * dot(offset, normal)
                                                    / (HALF_TURN * squared * squared)), coverage_at(surfaces, hit)),
                        offset, 0.999, random)
    if choice.total < faint:  # Russian roulette
        choice.total = faint * (next_random(random) * faint < choice.total)
    return chosen_light(&choice, surfaces, point, EVERY_SURFACE, random)


cdef inline Vec3 sky_towards(const LightSources* sources, Vec3 direction) noexcept nogil:
    cdef Vec3 p = scaled(direction, 1 / (3 * brightness(absolute(direction))))
    if p.y < 0:
        p.x, p.z = copysign(1 - fabs(p.z), p.x), copysign(1 - fabs(p.x), p.z)
    return widened(sources.sky + 3 * (wrapped_texel(0.5 + 0.5 * p.z, sources.sky_size, WRAP_CLAMP) * sources.sky_size
                                      + wrapped_texel(0.5 + 0.5 * p.x, sources.sky_size, WRAP_CLAMP)))


cdef inline Vec3 glare_light(const Surfaces* surfaces, const LightSources* sources, Vec3 point, Vec3 normal,
                             double chance, uint64_t* random) noexcept nogil:
    cdef const float* spot = sources.glare + 6 * <int>(chance * sources.glare_count)
    cdef double facing = dot(widened(spot), normal)
    if facing <= 0 or first_surface(surfaces, point, widened(spot), ENDLESS, EVERY_SURFACE, random).row >= 0:
        return vec3(0, 0, 0)
    return scaled(widened(spot + 3), facing * sources.glare_count / HALF_TURN)


cdef inline Vec3 light_so_far(const Bake* bake, Vec3 point, Vec3 normal, double chance) noexcept nogil:
    """Direct and bounced, from one of the three faces, picked by its weight."""
    cdef Vec3 within
    cdef const int32_t* probes = bake.regions[find_region(&bake.grid, point, &within)].probes
    cdef CubeFaces faces = faces_towards(normal)
    cdef int corner, face = faces.face[(chance >= faces.weight[0]) + (chance >= faces.weight[0] + faces.weight[1])]
    cdef const ProbeFace* held
    cdef float weights[8]
    cdef f4 total = f4_splat(0)
    corner_weights(within, weights)
    for corner in range(8):
        held = &bake.faces[6 * <size_t>probes[corner] + face]
        total = f4_add(total, f4_mul(f4_add(f4_load(held.light), f4_load(<const float*>held + 4)),
                                     f4_splat(weights[corner])))
    f4_store(weights, total)
    return widened(weights)


cdef inline Vec3 radiance_from(const Bake* bake, SurfaceHit hit, Vec3 point, Vec3 direction, double cosine,
                               uint64_t* random) noexcept nogil:
    cdef const BakeMaterial* material = material_of(&bake.surfaces, hit.row)
    cdef Vec3 normal = front_normal(&bake.surfaces, hit.row)
    cdef double facing = -dot(normal, direction)
    cdef float rgba[4]
    if facing < 0:
        if not material.double_sided:
            return vec3(0, 0, 0)
        normal = negated(normal)
    base_color(&bake.surfaces, hit, rgba)
    point = along(along(point, direction, hit.distance - min(LOOKUP_BIAS, hit.distance)), normal, LOOKUP_BIAS / 2)
    return add(filtered(filtered(widened(material.albedo), widened(rgba)),
                        light_so_far(bake, point, normal, next_random(random))),
               emission_at(&bake.surfaces, hit, fabs(facing) * cosine / (HALF_TURN * hit.distance * hit.distance)))


cdef inline void record_ray(Sample* sample, Vec3 light, bint is_sky) noexcept nogil:
    cdef int channel
    for channel in range(3):
        sample.light[channel] += <float>component(light, channel)
    sample.light[3] += is_sky
    sample.squares += <float>(brightness(light) * brightness(light))
    sample.rays += 1


cdef inline void trace_direct(Bake* bake, const LightSources* sources, int32_t start, int32_t stop) noexcept nogil:
    cdef uint64_t random = start
    cdef Sample* sample
    cdef int32_t i
    for i in range(start, stop):
        sample = &bake.samples[i]
        for _ in range(min(sources.lamp_count, 4)):
            record_ray(sample, lamp_light(&bake.surfaces, sources, widened(sample.position), sample_normal(sample),
                                          &random), False)


cdef inline void gather_bounces(Bake* bake, const LightSources* sources, BounceRays* rays,
                                uint64_t* random) noexcept nogil:
    cdef SurfaceHit hits[WAVEFRONT]
    cdef SurfaceHit hit
    cdef Sample* sample
    cdef Vec3 point, normal, direction, light
    cdef double faint
    cdef int i
    nearest_triangles(&bake.surfaces.mesh, rays.origins, rays.directions, rays.count, hits)
    for i in range(rays.count):
        sample, point, direction = rays.samples[i], rays.origins[i], rays.directions[i]
        normal = sample_normal(sample)
        hit = stopping_surface(&bake.surfaces, hits[i], point, direction, ENDLESS, EVERY_SURFACE, random)
        if hit.row < 0:
            light = sky_towards(sources, direction)
        else:
            light = radiance_from(bake, hit, point, direction, dot(direction, normal), random)
        if sources.emitter_count:
            faint = FAINT_EMITTER * brightness(widened(
                bake.faces[6 * <size_t>bake.regions[sample.region].probes[0] + face_of(normal)].light))
            light = add(light, emitter_light(&bake.surfaces, sources, point, normal, faint, random))
        if sources.glare_count:
            light = add(light, glare_light(&bake.surfaces, sources, point, normal, rays.chances[i], random))
        record_ray(sample, light, hit.row < 0)
    rays.count = 0


cdef inline void trace_bounce(Bake* bake, const LightSources* sources, int32_t start, int32_t stop, double rays_a_need,
                              uint64_t seed) noexcept nogil:
    """Neighbours that face the same way share one low-discrepancy sequence of directions, as they share probes."""
    cdef uint64_t random = seed << 32 | <uint64_t>start
    cdef double places[6][2]
    cdef double* place
    cdef double due = next_random(&random)
    cdef BounceRays rays
    cdef Sample* sample
    cdef Vec3 normal
    cdef int32_t i
    rays.count = 0
    for i in range(12):
        places[i // 2][i % 2] = next_random(&random)
    for i in range(start, stop):
        sample = &bake.samples[i]
        normal = sample_normal(sample)
        place, due = places[face_of(normal)], due + rays_a_need * sample.need
        while due >= 1:
            place[0], place[1], due = fraction_of(place[0] + R2_FIRST), fraction_of(place[1] + R2_SECOND), due - 1
            rays.samples[rays.count], rays.origins[rays.count] = sample, widened(sample.position)
            rays.directions[rays.count] = unit_or(along(normal, sphere_point(place[0], place[1]), 0.999), normal)
            rays.chances[rays.count] = place[0]
            rays.count += 1
            if rays.count == WAVEFRONT:
                gather_bounces(bake, sources, &rays, &random)
    gather_bounces(bake, sources, &rays, &random)
