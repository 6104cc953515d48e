# What a query asks, and how it keeps the best contact found so far.
#
# Each triangle's answer is its own, and ties go to the deeper contact, then the lower id, then the lower row. So the
# result does not depend on the order of the search.

from fpsgl.core.common cimport INFINITY, Vec3, add, int32_t, uint32_t
from fpsgl.core.geometry cimport BvhRef, ClosestPoint, EDGE, Feature
from fpsgl.core.space.counters cimport ProfileCounters
from fpsgl.core.space.query_cache cimport QueryCache
from fpsgl.core.space.shapes cimport Shape, Space

cdef enum QueryType:
    RAY
    SWEEP
    OVERLAP

ctypedef struct QueryFilter:  # what a query may touch
    const Space* space
    uint32_t mask
    int kinds
    const Shape* asker  # optional; it does not touch itself
    int ignored_count
    void** ignored  # owners
    QueryCache* nearby  # optional
    ProfileCounters* counters  # optional

ctypedef struct Contact:
    double distance  # travelled
    double depth
    Vec3 point
    Vec3 normal
    Vec3 edge
    Feature feature
    int32_t row
    BvhRef part
    const Shape* shape

ctypedef struct Query:
    QueryType query_type
    Vec3 origin  # of a capsule, its lower centre
    double axis
    double radius
    Vec3 direction  # of unit length
    double tolerated_depth  # see sweep_triangle
    ProfileCounters* counters
    Contact* best  # its distance is the limit, until something is found


cdef inline Query new_query(QueryType query_type, Vec3 origin, double axis, double radius, Vec3 direction, double limit,
                            Contact* best) noexcept nogil:
    best.distance, best.shape = limit, NULL
    return Query(query_type, origin, axis, radius, direction, INFINITY, NULL, best)


cdef inline bint record_contact(Query* query, double distance, double depth, const ClosestPoint* closest,
                                const Shape* shape, int32_t row, BvhRef part) noexcept nogil:
    """Returns whether it is the best."""
    cdef Contact* best = query.best
    if distance > best.distance:
        return False
    if distance == best.distance and best.shape != NULL:
        if depth < best.depth or depth == best.depth and (
                shape.id > best.shape.id or shape == best.shape and row > best.row):
            return False
    best.distance, best.depth, best.shape, best.row, best.part = distance, depth, shape, row, part
    best.point, best.normal, best.feature = add(query.origin, closest.point), closest.normal, closest.feature
    if closest.feature == EDGE:
        best.edge = closest.edge
    return True
