# The whole build, from a world's static meshes to a mesh with its links.

from fpsgl.core.common cimport Box, box_grown, highest, int32_t, lowest, memset, uint64_t
from fpsgl.core.geometry cimport AabbTree, NO_NODE
from fpsgl.core.space cimport STATIC, Shape, ShapeList, ShapeType, Space, TRIGGER
from fpsgl.core.mover cimport LADDER, TriggerVolume, is_water
from fpsgl.core.navigation.lattice cimport Lattice, free_lattice, sample_lattice
from fpsgl.core.navigation.links cimport link_ladder, link_outline
from fpsgl.core.navigation.navmesh cimport NavData, index_triangles, label_islands
from fpsgl.core.navigation.obstacles cimport is_obstacle
from fpsgl.core.navigation.quadtree cimport Quadtree, build_quadtree, mixed_bits
from fpsgl.core.navigation.simplify cimport simplify_mesh
from fpsgl.core.navigation.triangulation cimport triangulate
from fpsgl.core.navigation.walker cimport Walker, start_walker


cdef inline bint is_ingredient(const NavData* nav, const Shape* shape) noexcept nogil:
    return is_obstacle(nav, shape) and (shape.kind == STATIC or is_water(shape)
                                        or nav.options.ladders and (<const TriggerVolume*>shape).kind == LADDER)


cdef inline uint64_t ingredients_hash(const NavData* nav, const Space* space, ShapeType kind) noexcept nogil:
    """Of which static meshes, or which triggers, a build would read."""
    cdef const ShapeList* shapes = &space.members[<int>kind]
    cdef uint64_t total = 0
    cdef int32_t i
    for i in range(shapes.count):
        if is_ingredient(nav, shapes.items[i]):
            total += mixed_bits(mixed_bits(shapes.items[i].id + 1))
    return total


cdef inline int bake_navmesh(NavData* nav, const Space* space, Box bounds) except -1:
    cdef const AabbTree* statics = &space.trees[<int>STATIC]
    cdef const ShapeList* triggers = &space.members[<int>TRIGGER]
    cdef Walker walker
    cdef Lattice lattice
    cdef Box solid
    cdef int i
    start_walker(&walker, space, &nav.capsule)
    memset(&lattice, 0, sizeof(Lattice))
    if statics.root != NO_NODE:
        solid = box_grown(statics.nodes[statics.root].box, 2 * nav.capsule.radius)
        lattice.walker = &walker
        bounds = Box(highest(bounds.low, solid.low), lowest(bounds.high, solid.high))
        lattice.tree = Quadtree(&walker.mover.filter, space, &nav.capsule, bounds, nav.capsule.radius,
                                nav.options.wade_depth, NULL, 0, 0)
        try:
            build_quadtree(&lattice.tree)
            sample_lattice(&lattice)
            triangulate(nav, &lattice)
        finally:
            free_lattice(&lattice)
    simplify_mesh(nav, &walker)
    index_triangles(nav)
    link_outline(nav, &walker)
    for i in range(triggers.count):
        if is_ingredient(nav, triggers.items[i]) and not is_water(triggers.items[i]):
            link_ladder(nav, &walker, triggers.items[i])
    return label_islands(nav)
