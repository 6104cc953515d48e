# Many rays at once, as a wavefront. Each step of a ray waits for its last, and what comes next is hard to predict. So
# rays queue for each kind of step, and the processor overlaps the steps of one queue.

from fpsgl.core.common cimport Vec3, vec3
from fpsgl.core.geometry cimport BvhRef, Leaf, Mesh, Node, prefetch_part
from fpsgl.core.space.casts cimport is_in_scope, test_shape
from fpsgl.core.space.pruning cimport search_limit
from fpsgl.core.space.query cimport Contact, Query, QueryFilter, RAY, new_query
from fpsgl.core.space.rays cimport (MeshRay, NO_PART, Ray, aim_ray, crossed_lanes, enter_mesh, next_part, open_node,
                                    shorten_ray, start_ray, test_lanes)
from fpsgl.core.space.shapes cimport MESHES, Shape
from fpsgl.core.space.top_level cimport TopLevel

cdef enum:
    STREAM_RAYS = 32
    NODE_ROUNDS = 3  # for each round of leaves, since a ray opens more nodes

ctypedef struct StreamRay:
    Py_ssize_t index  # the caller's
    Query query
    Contact hit
    Ray* walk  # `among_shapes`, or that of `local`,
    const Mesh* tree  # the tree that it walks,
    BvhRef part  # the next part to visit,
    const void* address  # and that part's node or leaf
    bint is_in_mesh
    int lanes
    MeshRay local
    Ray among_shapes

ctypedef struct QueueLengths:
    int nodes
    int leaves
    int shapes

ctypedef struct RayStream:
    const QueryFilter* filter
    const TopLevel* top
    QueueLengths lengths
    int finished_count
    StreamRay* at_nodes[STREAM_RAYS]
    StreamRay* at_leaves[STREAM_RAYS]
    StreamRay* at_shapes[STREAM_RAYS]  # or at the end of a tree
    StreamRay* finished[STREAM_RAYS]  # the caller reads their hits, launches them again, and empties it
    StreamRay rays[STREAM_RAYS]


cdef inline void start_stream(RayStream* stream, const QueryFilter* filter, const TopLevel* top) noexcept nogil:
    """Every ray starts as finished, with an index of -1."""
    cdef int i
    stream.filter, stream.top, stream.lengths, stream.finished_count = filter, top, QueueLengths(0, 0, 0), STREAM_RAYS
    for i in range(STREAM_RAYS):
        stream.finished[i], stream.rays[i].index = &stream.rays[i], -1
        stream.rays[i].query = new_query(RAY, vec3(0, 0, 0), 0, 0, vec3(0, 0, 0), 0, &stream.rays[i].hit)


cdef inline void head_for(StreamRay* ray, BvhRef part) noexcept nogil:
    ray.part, ray.address = part, prefetch_part(ray.tree, part)


cdef inline void enqueue(RayStream* stream, QueueLengths* lengths, StreamRay* ray) noexcept nogil:
    """It is written past the end of every queue, and one of them grows."""
    cdef bint at_node = ray.part >= 0, at_leaf = (ray.part < 0) & (ray.part != NO_PART) & ray.is_in_mesh
    stream.at_nodes[lengths.nodes] = stream.at_leaves[lengths.leaves] = stream.at_shapes[lengths.shapes] = ray
    lengths.nodes += at_node
    lengths.leaves += at_leaf
    lengths.shapes += 1 - at_node - at_leaf


cdef inline void launch_ray(RayStream* stream, StreamRay* ray, Py_ssize_t index, Vec3 origin, Vec3 direction,
                            double limit) noexcept nogil:
    ray.query.origin, ray.query.direction, ray.hit.distance, ray.hit.shape = origin, direction, limit, NULL
    ray.index, ray.walk, ray.tree, ray.is_in_mesh = index, &ray.among_shapes, &stream.top.tree, False
    start_ray(ray.walk, search_limit(&ray.query))
    if ray.tree.root >= 0:
        aim_ray(ray.walk, origin, direction)
    head_for(ray, ray.tree.root)
    enqueue(stream, &stream.lengths, ray)


cdef inline void meet_shape(RayStream* stream, StreamRay* ray) noexcept nogil:
    """Enters a mesh. Any other shape has no tree worth queuing for."""
    cdef const Shape* shape = stream.top.shapes[~ray.part >> 3]
    if is_in_scope(stream.filter, shape):
        if (1 << shape.kind) & MESHES and shape.mesh != NULL:
            ray.walk, ray.tree, ray.is_in_mesh = &ray.local.ray, shape.mesh, True
            head_for(ray, enter_mesh(&ray.local, &ray.query, shape))
            return
        test_shape(&ray.query, shape)
    leave_shape(stream, ray)


cdef inline void leave_shape(RayStream* stream, StreamRay* ray) noexcept nogil:
    ray.walk, ray.tree, ray.is_in_mesh = &ray.among_shapes, &stream.top.tree, False
    if ray.walk.depth > 1:
        shorten_ray(ray.walk, search_limit(&ray.query))
    head_for(ray, next_part(ray.walk))


cdef inline void meet_shapes(RayStream* stream, QueueLengths* lengths) noexcept nogil:
    cdef StreamRay* ray
    cdef int i, count = lengths.shapes
    lengths.shapes = 0
    for i in range(count):
        ray = stream.at_shapes[i]
        if ray.is_in_mesh:
            leave_shape(stream, ray)
        while ray.part < 0 and ray.part != NO_PART and not ray.is_in_mesh:
            meet_shape(stream, ray)
        if ray.part != NO_PART:
            enqueue(stream, lengths, ray)
        else:
            stream.finished[stream.finished_count] = ray
            stream.finished_count += 1


cdef inline void requeue(RayStream* stream, QueueLengths* lengths, StreamRay** rays, int count) noexcept nogil:
    """It has loops of its own, because a load may have to wait until the addresses of earlier stores are known."""
    cdef int i
    for i in range(count):
        head_for(rays[i], next_part(rays[i].walk))
    for i in range(count):
        enqueue(stream, lengths, rays[i])


cdef inline void open_nodes(RayStream* stream, QueueLengths* lengths) noexcept nogil:
    cdef int i, count = lengths.nodes
    lengths.nodes = 0
    for i in range(count):
        open_node(stream.at_nodes[i].walk, <const Node*>stream.at_nodes[i].address)
    requeue(stream, lengths, stream.at_nodes, count)


cdef inline void open_leaves(RayStream* stream, QueueLengths* lengths) noexcept nogil:
    cdef StreamRay* crossing[STREAM_RAYS]
    cdef StreamRay* ray
    cdef int i, crossed = 0, count = lengths.leaves
    lengths.leaves = 0
    for i in range(count):
        ray = stream.at_leaves[i]
        ray.lanes = crossed_lanes(&ray.local, <const Leaf*>ray.address)
    for i in range(count):
        ray = crossing[crossed] = stream.at_leaves[i]
        crossed += ray.lanes != 0
    for i in range(crossed):
        ray = crossing[i]
        test_lanes(&ray.query, &ray.local, ray.part, ray.lanes)
    requeue(stream, lengths, stream.at_leaves, count)


cdef inline bint advance_stream(RayStream* stream) noexcept nogil:
    """Takes every ray some steps on. False if there was none."""
    cdef QueueLengths lengths = stream.lengths  # a copy stays in registers
    cdef int _round
    if not lengths.nodes + lengths.leaves + lengths.shapes:
        return False
    meet_shapes(stream, &lengths)
    for _round in range(NODE_ROUNDS):
        open_nodes(stream, &lengths)
    open_leaves(stream, &lengths)
    stream.lengths = lengths
    return True
