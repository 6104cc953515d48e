# Going through the triangles in a box, of one mesh or of all the static ones.

from fpsgl.core.common cimport Box, Vec3, add, box_union, dot, int32_t, lowest_bit, negated, uint32_t, unit_or, vec3
from fpsgl.core.geometry cimport (Boxes4, BvhRef, Mesh, NO_TRIANGLE, TreeWalk, Triangle, area_normal, child_boxes,
                                  child_part, is_triangle, next_item, overlapping_lanes, spread_box, start_walk)
from fpsgl.core.space cimport QueryFilter, SEARCH_STACK, STATIC, Shape, mesh_point, placed_triangle
from fpsgl.core.navigation.planar cimport box_corner, is_box_right_of, orient

ctypedef struct MeshScan:
    Boxes4 region
    const Mesh* mesh
    int depth
    BvhRef stack[SEARCH_STACK]

ctypedef struct StaticScan:
    MeshScan parts
    TreeWalk shapes
    uint32_t mask
    const Shape* shape  # the rest describes the triangle last found
    BvhRef part
    int32_t row
    Triangle triangle  # in the world, and with a positive orientation
    Vec3 normal  # upwards, or zero for a sliver


cdef inline void start_mesh_scan(MeshScan* scan, const Mesh* mesh, Box box) noexcept nogil:
    spread_box(box, &scan.region)
    scan.mesh, scan.depth, scan.stack[0] = mesh, mesh.leaf_count > 0, mesh.root


cdef inline BvhRef next_scanned(MeshScan* scan) noexcept nogil:
    """The next triangle whose bounds touch the box, or NO_TRIANGLE."""
    cdef Boxes4 boxes
    cdef BvhRef part
    cdef int lanes
    while scan.depth:
        scan.depth -= 1
        part = scan.stack[scan.depth]
        if is_triangle(part):
            return part
        child_boxes(scan.mesh, part, &boxes)
        lanes = overlapping_lanes(&boxes, &scan.region)
        while lanes:
            scan.stack[scan.depth] = child_part(scan.mesh, part, lowest_bit(lanes))
            scan.depth += 1
            lanes &= lanes - 1
    return NO_TRIANGLE


cdef inline int32_t world_triangle(const Shape* shape, BvhRef part, Triangle* triangle) noexcept nogil:
    cdef int32_t row = placed_triangle(shape, part, vec3(0, 0, 0), triangle)
    cdef Vec3 origin = shape.pose.position
    triangle[0] = Triangle(add(triangle.a, origin), add(triangle.b, origin), add(triangle.c, origin))
    return row


cdef inline void start_static_scan(StaticScan* scan, const QueryFilter* filter, Box box) noexcept nogil:
    start_walk(&scan.shapes, &filter.space.trees[<int>STATIC], box)
    scan.mask, scan.parts.depth = filter.mask, 0


cdef inline Box box_in_mesh(const Shape* shape, const Box* box) noexcept nogil:
    cdef Vec3 corner = mesh_point(shape, box.low)
    cdef Box local = Box(corner, corner)
    cdef int i
    for i in range(7 if shape.aligned else 1, 8):
        corner = mesh_point(shape, box_corner(box, i))
        local = box_union(local, Box(corner, corner))
    return local


cdef inline void narrow_scan(StaticScan* scan, Box box) noexcept nogil:
    scan.shapes.box = box
    spread_box(box_in_mesh(scan.shape, &box), &scan.parts.region)


cdef inline bint scan_next_shape(StaticScan* scan) noexcept nogil:
    while (shape := <const Shape*>next_item(&scan.shapes)) != NULL:
        if shape.layer & scan.mask and shape.mesh != NULL:
            start_mesh_scan(&scan.parts, shape.mesh, box_in_mesh(shape, &scan.shapes.box))
            scan.shape = shape
            return True
    return False


cdef inline bint scan_next_part(StaticScan* scan) noexcept nogil:
    """Gives only the shape and the part."""
    while True:
        scan.part = next_scanned(&scan.parts)
        if scan.part != NO_TRIANGLE:
            return True
        if not scan_next_shape(scan):
            return False


cdef inline bint scan_next_triangle(StaticScan* scan, double least_cosine) noexcept nogil:
    """It passes over those that are steeper than `least_cosine` allows."""
    cdef Vec3 normal
    cdef Triangle* found = &scan.triangle
    cdef const Box* box = &scan.shapes.box
    while scan_next_part(scan):
        scan.row = world_triangle(scan.shape, scan.part, found)
        normal = area_normal(found)
        if normal.y * normal.y < least_cosine * least_cosine * dot(normal, normal):
            continue
        if orient(found.a, found.b, found.c) < 0:
            found.b, found.c = found.c, found.b
        if not (is_box_right_of(found.a, found.b, box) or is_box_right_of(found.b, found.c, box)
                or is_box_right_of(found.c, found.a, box)):
            scan.normal = unit_or(normal if normal.y > 0 else negated(normal), normal)
            return True
    return False
