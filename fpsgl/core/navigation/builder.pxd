# The whole build, from a world's static meshes to a mesh with its links.

from fpsgl.core.common cimport Box, box_grown, highest, lowest, memset
from fpsgl.core.geometry cimport AabbTree, NO_NODE
from fpsgl.core.space cimport STATIC, Space
from fpsgl.core.navigation.lattice cimport Lattice, free_lattice, sample_lattice
from fpsgl.core.navigation.links cimport Ladder, link_ladder, link_outline
from fpsgl.core.navigation.navmesh cimport NavData, index_triangles, label_islands
from fpsgl.core.navigation.quadtree cimport Quadtree, build_quadtree
from fpsgl.core.navigation.simplify cimport simplify_mesh
from fpsgl.core.navigation.triangulation cimport triangulate
from fpsgl.core.navigation.walker cimport Walker, start_walker


cdef inline int bake_navmesh(NavData* nav, const Space* space, Box bounds, const Ladder* ladders,
                             int ladder_count) except -1:
    cdef const AabbTree* statics = &space.trees[<int>STATIC]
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
        lattice.tree = Quadtree(&walker.mover.filter, &nav.capsule, bounds, nav.capsule.radius, NULL, 0, 0)
        try:
            build_quadtree(&lattice.tree)
            sample_lattice(&lattice)
            triangulate(nav, &lattice)
        finally:
            free_lattice(&lattice)
    simplify_mesh(nav, &walker)
    index_triangles(nav)
    link_outline(nav, &walker)
    for i in range(ladder_count):
        link_ladder(nav, &walker, &ladders[i])
    return label_islands(nav)
