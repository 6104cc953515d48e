# Particles in flight. They are only for looks, so they may use the C library's exponential.

from fpsgl.core.common cimport Basis, Vec3, component, out_of, sin_cos_degrees, sqrt, vec3

cdef extern from "<math.h>" nogil:
    double expm1(double x)
    double cbrt(double x)

cdef extern from *:
    const double PARTICLE_FADE_IN "(0.12)"  # of the life of a lit particle, which would otherwise pop into being

cdef enum:
    FACING_STREAK = 1

ctypedef struct SpriteQuad:  # as in scene/effects/quads.py
    float position[3]
    float size
    float color[3]
    float opacity
    float axis[3]
    float angle
    float glow
    float blend
    float aspect
    float facing

ctypedef struct Particle:
    Vec3 origin
    double born
    SpriteQuad quad  # its first, relative to the origin
    float velocity[3]
    float end_color[3]
    float life
    float gravity
    float drag
    float growth
    float spin
    float streak


cdef inline Vec3 within_cone(const Basis* axes, double degrees, double rise, double turn) noexcept nogil:
    """A unit vector about the last axis. Numbers spread evenly from 0 to 1 give directions spread evenly."""
    cdef double sine, cosine
    sin_cos_degrees(degrees, &sine, &cosine)
    cdef double ahead = 1 - rise * (1 - cosine), aside = sqrt(max(1 - ahead * ahead, 0))
    sin_cos_degrees(360 * turn, &sine, &cosine)
    return out_of(axes, vec3(aside * cosine, aside * sine, ahead))


cdef inline bint is_flying(const Particle* particle, double now) noexcept nogil:
    return now - particle.born < particle.life


cdef inline SpriteQuad particle_quad(const Particle* particle, double now, Vec3 eye) noexcept nogil:
    """With drag k, v = v0 e^(-kt) + g (1 - e^(-kt)) / k, and the path is its integral."""
    cdef SpriteQuad quad = particle.quad
    cdef double age = max(now - particle.born, 0), spent = age / particle.life, drag = particle.drag
    cdef double coasted = -expm1(-drag * age) / drag, gravity
    cdef int i
    for i in range(3):
        gravity = particle.gravity if i == 1 else 0
        quad.position[i] += <float>(component(particle.origin, i) - component(eye, i) + particle.velocity[i] * coasted
                                    - gravity * (age - coasted) / drag)
        quad.color[i] += <float>((particle.end_color[i] - quad.color[i]) * spent)
        if quad.facing == FACING_STREAK:
            quad.axis[i] = <float>((particle.velocity[i] * (1 - drag * coasted) - gravity * coasted) * particle.streak)
    quad.size *= <float>(1 + (particle.growth - 1) * (spent * (2 - spent) if particle.growth > 1 else spent))
    quad.angle += <float>(particle.spin * age)
    if quad.glow == 0 and particle.growth > 1:
        quad.opacity *= <float>(min(spent / PARTICLE_FADE_IN, 1) * (1 - spent))
    else:
        quad.opacity *= <float>(1 - spent * spent * spent)
    return quad
