# Everything that can be touched is a Shape, and a Space holds them: one list and one tree for each kind.

from fpsgl.core.common cimport (Basis, Box, MAX_ARRAY_ITEMS, Pose, Vec3, absolute, basis_of, box_between, box_grown,
                                box_holds, box_of_capsule, box_placed, box_scaled, box_union, free, highest, int32_t,
                                int64_t, into, length, memcmp, memmove, out_of, reserve, rotation_vector, scaled, sub,
                                turn_between, uint32_t, uint64_t)
from fpsgl.core.geometry cimport (AabbTree, BvhRef, Mesh, NO_NODE, Triangle, read_triangle, tree_insert, tree_remove,
                                  tree_reserve)

cdef enum ShapeType:
    STATIC
    PLATFORM
    PROP
    CHARACTER
    TRIGGER
    KIND_COUNT

cdef enum:  # sets of kinds
    STATICS = 1 << STATIC
    PLATFORMS = 1 << PLATFORM
    PROPS = 1 << PROP
    CHARACTERS = 1 << CHARACTER
    MESHES = STATICS | PLATFORMS
    SOLIDS = MESHES | PROPS | CHARACTERS
    NO_SHAPE = -1
    MAX_PENETRATIONS = 4

cdef extern from *:
    const double MAX_COORDINATE "1e7"  # metres; float64 still resolves 2 nm there
    const double PROXY_MARGIN "0.25"  # a moving shape's box in the tree is this much too large, so it seldom changes
    const double PROP_PROXY_MARGIN "0.06"  # props lie in heaps, where a wide margin finds many that they do not touch

ctypedef struct Penetrations:  # platforms that have gone into a character with no room. It meets each as if it had not.
    Vec3 vectors[MAX_PENETRATIONS]  # the way out of each, to the side on which it began
    int32_t ids[MAX_PENETRATIONS]
    int32_t count
    int32_t passed  # a bit for each that has gone right through

ctypedef struct Shape:
    int32_t id  # never reused in its space; breaks every tie
    ShapeType kind
    uint32_t layer
    bint enabled
    int32_t proxy  # its leaf in the tree, if anything can touch it
    bint moved  # in the last step
    void* owner  # the Collider whose memory this is
    const Mesh* mesh  # NULL for a sphere or an upright capsule
    bint aligned  # a static mesh that is neither turned nor scaled, as most are, and so is quicker to search
    double radius
    double axis  # a capsule's upper centre is this far above pose.position, its lower one
    Pose pose
    Basis basis  # of pose.rotation
    Pose previous  # before the last step
    Vec3 velocity  # of pose.position
    Vec3 angular_velocity  # radians a second
    const Penetrations* penetrations  # a character's
    double scale  # of its mesh; only a static instance's is other than 1

ctypedef struct ShapeList:  # in order of id
    Shape** items
    int32_t count
    int32_t capacity

ctypedef struct Space:
    ShapeList members[<int>KIND_COUNT]
    AabbTree trees[<int>KIND_COUNT]
    int touchable  # the kinds whose trees are not empty
    int32_t next_id
    uint64_t mesh_edits  # counts the times that a mesh came, went or jumped
    Vec3 gravity  # for props
    bint props_awake  # false only if all sleep
    bint triggers_moving  # false only if none moved in the last step, or has since
    int32_t water_count
    int32_t prop_triggers  # how many triggers report props
    Box* searched  # optional: it grows to hold wherever a prop or a character could have changed a query's answer


cdef inline int penetration_index(const Penetrations* penetrations, int32_t id) noexcept nogil:
    cdef int i
    for i in range(penetrations.count):
        if penetrations.ids[i] == id:
            return i
    return -1


cdef inline void set_pose(Shape* shape, Pose pose) noexcept nogil:
    shape.pose, shape.basis = pose, basis_of(pose.rotation)


cdef inline Box shape_bounds(const Shape* shape) noexcept nogil:
    if shape.mesh == NULL:
        return box_of_capsule(shape.pose.position, shape.axis, shape.radius)
    return box_placed(box_scaled(shape.mesh.bounds, shape.scale), &shape.basis, shape.pose.position)


cdef inline bint same_pose(const Pose* a, const Pose* b) noexcept nogil:
    return memcmp(a, b, sizeof(Pose)) == 0


cdef inline double bounding_radius(const Mesh* mesh) noexcept nogil:
    return length(highest(absolute(mesh.bounds.low), absolute(mesh.bounds.high)))


cdef inline Box swept_bounds(const Shape* shape) noexcept nogil:
    """All that a mesh passed through in the last step. An arc bulges past its chord by under radius angle^2 / 8."""
    cdef Basis earlier = basis_of(shape.previous.rotation)
    cdef double angle = length(rotation_vector(turn_between(shape.previous.rotation, shape.pose.rotation)))
    return box_grown(box_union(box_placed(shape.mesh.bounds, &earlier, shape.previous.position), shape_bounds(shape)),
                     bounding_radius(shape.mesh) * angle * angle / 8)


cdef inline Vec3 mesh_vector(const Shape* shape, Vec3 vector) noexcept nogil:
    """In the mesh's axes and units. Distances along a direction that is taken there are still the world's."""
    if shape.aligned:
        return vector
    vector = into(&shape.basis, vector)
    return vector if shape.scale == 1 else scaled(vector, 1 / shape.scale)


cdef inline Vec3 mesh_point(const Shape* shape, Vec3 point) noexcept nogil:
    return mesh_vector(shape, sub(point, shape.pose.position))


cdef inline void scale_triangle(Triangle* triangle, double scale) noexcept nogil:
    if scale != 1:
        triangle[0] = Triangle(scaled(triangle.a, scale), scaled(triangle.b, scale), scaled(triangle.c, scale))


cdef inline int32_t placed_triangle(const Shape* shape, BvhRef part, Vec3 origin, Triangle* triangle) noexcept nogil:
    """Gives its corners along the world's axes, relative to a mesh_point, and returns its row."""
    cdef int32_t row = read_triangle(shape.mesh, part, origin, triangle)
    if not shape.aligned:
        scale_triangle(triangle, shape.scale)
        triangle[0] = Triangle(out_of(&shape.basis, triangle.a), out_of(&shape.basis, triangle.b),
                               out_of(&shape.basis, triangle.c))
    return row


cdef inline bint box_shape_holds(const Shape* shape, Vec3 point) noexcept nogil:
    cdef Vec3 local = mesh_point(shape, point)
    return box_holds(&shape.mesh.bounds, box_between(local, local))


cdef inline void destroy_proxy(Space* space, Shape* shape) noexcept nogil:
    if shape.proxy != NO_NODE:
        tree_remove(&space.trees[<int>shape.kind], shape.proxy)
        shape.proxy = NO_NODE
        if space.trees[<int>shape.kind].root == NO_NODE:
            space.touchable &= ~(1 << shape.kind)


cdef inline void update_proxy(Space* space, Shape* shape, Box box) noexcept nogil:
    """Has the shape's tree find it anywhere in `box`."""
    cdef AabbTree* tree = &space.trees[<int>shape.kind]
    if shape.proxy != NO_NODE and box_holds(&tree.nodes[shape.proxy].box, box):
        return
    destroy_proxy(space, shape)
    cdef double margin = 0 if shape.kind == STATIC else PROP_PROXY_MARGIN if shape.kind == PROP else PROXY_MARGIN
    if shape.enabled and (shape.layer or shape.kind == PROP):  # a prop on no layer must still be found to be woken
        shape.proxy = tree_insert(tree, box_grown(box, margin), shape)
        space.touchable |= 1 << shape.kind


cdef inline void reset_proxy(Space* space, Shape* shape) noexcept nogil:
    """Call after any change to a shape that is not a step's motion."""
    destroy_proxy(space, shape)
    update_proxy(space, shape, shape_bounds(shape))
    if (1 << shape.kind) & MESHES:
        space.mesh_edits += 1


cdef inline bint reserve_shapes(Space* space, ShapeType kind, int64_t extra) noexcept nogil:
    cdef ShapeList* members = &space.members[<int>kind]
    return (space.next_id + extra <= MAX_ARRAY_ITEMS
            and reserve(<void**>&members.items, &members.capacity, members.count + extra, sizeof(Shape*))
            and tree_reserve(&space.trees[<int>kind], members.count + extra))


cdef inline void add_shape(Space* space, Shape* shape) noexcept nogil:
    """After reserve_shapes."""
    cdef ShapeList* members = &space.members[<int>shape.kind]
    shape.id, shape.previous, shape.scale = space.next_id, shape.pose, shape.scale or 1
    space.next_id += 1
    members.items[members.count] = shape
    members.count += 1
    reset_proxy(space, shape)


cdef inline int32_t place_of(const ShapeList* members, int32_t id) noexcept nogil:
    cdef int32_t low = 0, high = members.count, middle
    while low < high:
        middle = (low + high) // 2
        if members.items[middle].id < id:
            low = middle + 1
        else:
            high = middle
    return low


cdef inline Shape* find_shape(const Space* space, int32_t id) noexcept nogil:
    """NULL once it is removed."""
    cdef int kind
    cdef int32_t place
    for kind in range(<int>KIND_COUNT):
        place = place_of(&space.members[kind], id)
        if place < space.members[kind].count and space.members[kind].items[place].id == id:
            return space.members[kind].items[place]
    return NULL


cdef inline void remove_shapes(Space* space, const Shape* first, int32_t count) noexcept nogil:
    """Removes shapes of one kind that were added in a row. They must be switched off."""
    cdef ShapeList* members = &space.members[<int>first.kind]
    cdef int32_t start = place_of(members, first.id)
    members.count -= count
    if start < members.count:
        memmove(members.items + start, members.items + start + count, (members.count - start) * sizeof(Shape*))


cdef inline void free_space(Space* space) noexcept nogil:
    cdef int kind
    for kind in range(<int>KIND_COUNT):
        free(space.members[kind].items)
        free(space.trees[kind].nodes)
