# The particles of one image, for scene/effects/particles.py.

from fpsgl.core.common cimport Basis, RADIANS_PER_DEGREE, Vec3, scaled, vec3
from fpsgl.core.rendering cimport Particle, SpriteQuad, cbrt, is_flying, particle_quad, within_cone
from fpsgl.core.lighting cimport narrow
# Uses skeletal

cdef const double LEAST_DRAG = 0.01  # the formula of a flight divides by it


@cython.final
cdef class ParticlePool:
    """The oldest first."""
    cdef bytearray storage
    cdef Py_ssize_t count

    def __cinit__(self, bytes particles not None = b""):
        self.storage, self.count = bytearray(particles), len(particles) // sizeof(Particle)

    def __reduce__(self):
        return ParticlePool, (bytes(self.storage[:self.count * sizeof(Particle)]),)

    def __len__(self):
        return self.count

    cdef inline Particle* first(self) noexcept:
        return <Particle*><char*>self.storage

    def spawn(self, style, quad, starts, axes, double scale, random):
        cdef const double[:, ::1] births = np.ascontiguousarray(starts, np.float64)
        cdef double radius = style.radius * scale, spin = style.spin * RADIANS_PER_DEGREE, spread = style.spread
        cdef double variety = style.variety, seconds = style.seconds, speed = style.speed * scale
        cdef double size = style.size * scale
        cdef Py_ssize_t i, count = births.shape[0], rows = 5 + 3 * bool(style.radius) + 2 * bool(style.spin)
        cdef const double[:, ::1] dice = random((rows, count))
        if births.shape[1] != 4 or dice.shape[0] != rows or dice.shape[1] != count:
            raise ValueError("starts must have the shape [N, 4], and random must give the shape that it is asked for")
        cdef Basis basis = Basis(read_offset(axes[0]), read_offset(axes[1]), read_offset(axes[2]))
        cdef Particle born
        for i in range(16):
            (<float*>&born.quad)[i] = quad[i]
        narrow(born.end_color, read_offset(style.color if style.end_color is None else style.end_color))
        born.gravity, born.drag = style.gravity * scale, max(style.drag, LEAST_DRAG)
        born.growth, born.streak, born.spin = style.growth, style.streak, 0
        if (self.count + count) * sizeof(Particle) > <size_t>len(self.storage):
            self.storage += bytes(max(self.count, count) * sizeof(Particle))
        for i in range(count):
            born.origin, born.born = vec3(births[i, 0], births[i, 1], births[i, 2]), births[i, 3]
            born.life = <float>(seconds * (1 - variety * dice[0, i]))
            born.quad.size = <float>(size * (1 - variety * dice[2, i]))
            narrow(born.velocity, scaled(within_cone(&basis, spread, dice[3, i], dice[4, i]),
                                         speed * (1 - variety * dice[1, i])))
            if rows >= 8:
                narrow(born.quad.position, scaled(within_cone(&basis, 180, dice[6, i], dice[7, i]),
                                                  radius * cbrt(dice[5, i])))
            if spin:
                born.quad.angle = <float>((2 * dice[rows - 2, i] - 1) * 180 * RADIANS_PER_DEGREE)
                born.spin = <float>((2 * dice[rows - 1, i] - 1) * spin)
            self.first()[self.count + i] = born
        self.count += count

    cpdef Py_ssize_t alive(self, double now):
        cdef Py_ssize_t i, alive = 0
        for i in range(self.count):
            alive += is_flying(self.first() + i, now)
        return alive

    def drop_dead(self, double now, Py_ssize_t most):
        cdef Particle* particles = self.first()
        cdef Py_ssize_t i, kept = 0, excess = self.alive(now) - most if self.count > most >= 0 else 0
        for i in range(self.count):
            if is_flying(particles + i, now):
                excess -= 1
                if excess < 0:
                    particles[kept], kept = particles[i], kept + 1
        self.count = kept
        return kept

    def quads(self, double now, eye):
        cdef Vec3 origin = read_offset(eye)
        result = np.empty((self.count, 16), np.float32)
        cdef float[:, ::1] rows = result
        cdef Py_ssize_t i
        for i in range(min(self.count, rows.shape[0])):
            (<SpriteQuad*>&rows[i, 0])[0] = particle_quad(self.first() + i, now, origin)
        return result
