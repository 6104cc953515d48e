# A top-level tree for one batch of rays: the broad phase's binary trees, collapsed into the four-wide nodes that rays
# step through quickly. Its leaves are shapes.

from fpsgl.core.common cimport f4_lane, free, int64_t, malloc
from fpsgl.core.geometry cimport (AabbTree, Boxes4, BvhRef, Mesh, NOWHERE, Node, TreeNode, WHOLE_LEAF, free_mesh,
                                  leaf_part, spread_box)
from fpsgl.core.space.query cimport QueryFilter
from fpsgl.core.space.rays cimport NO_PART
from fpsgl.core.space.shapes cimport KIND_COUNT, SOLIDS, Shape

ctypedef struct TopLevel:
    Mesh tree  # only its nodes and root. Leaf i is shapes[i].
    const Shape** shapes

ctypedef struct Branch:
    const TreeNode* nodes
    const TreeNode* node


cdef inline int64_t count_shapes(const QueryFilter* filter) noexcept nogil:
    cdef int64_t count = 0
    cdef int kind
    for kind in range(<int>KIND_COUNT):
        count += filter.space.members[kind].count * (filter.kinds >> kind & 1)
    return count


cdef inline BvhRef collapse_branches(TopLevel* top, Branch* branches, int count) noexcept nogil:
    """Opens the tallest branch until there are four. So two levels become one, and a ray's stack is deep enough."""
    cdef Branch below[4]
    cdef Branch opened
    cdef Boxes4 box
    cdef int i, axis, tallest
    if count == 1 and branches[0].node.item:
        top.shapes[top.tree.leaf_count] = <const Shape*>branches[0].node.item
        top.tree.leaf_count += 1
        return leaf_part(top.tree.leaf_count - 1, WHOLE_LEAF)
    while count < 4:
        tallest = 0
        for i in range(count):
            tallest = i if branches[i].node.height > branches[tallest].node.height else tallest
        opened = branches[tallest]
        if opened.node.item:
            break
        branches[tallest].node = &opened.nodes[opened.node.child[0]]
        branches[count] = Branch(opened.nodes, &opened.nodes[opened.node.child[1]])
        count += 1
    cdef BvhRef part = top.tree.node_count
    cdef Node* node = &top.tree.nodes[part]
    top.tree.node_count += 1
    for i in range(4):
        below[0] = branches[min(i, count - 1)]
        spread_box(below[0].node.box, &box)
        for axis in range(3):
            node.low[axis][i] = f4_lane(box.low[axis], 0) if i < count else NOWHERE
            node.high[axis][i] = f4_lane(box.high[axis], 0) if i < count else NOWHERE
        node.child[i] = collapse_branches(top, below, 1) if i < count else NO_PART
    return part


cdef inline bint build_top_level(TopLevel* top, const QueryFilter* filter) noexcept nogil:
    """For solids, in zeroed memory. False when out of memory."""
    cdef Branch roots[<int>KIND_COUNT]
    cdef const AabbTree* tree
    cdef int kind, count = 0
    top.shapes = <const Shape**>malloc((count_shapes(filter) + 1) * sizeof(Shape*))
    top.tree.nodes = <Node*>malloc((count_shapes(filter) + 1) * sizeof(Node))
    if top.shapes == NULL or top.tree.nodes == NULL:
        return False
    for kind in range(<int>KIND_COUNT):
        if (filter.kinds & filter.space.touchable & SOLIDS) >> kind & 1:
            tree = &filter.space.trees[kind]
            roots[count] = Branch(tree.nodes, &tree.nodes[tree.root])
            count += 1
    top.tree.root = collapse_branches(top, roots, count) if count else NO_PART
    return True


cdef inline void free_top_level(TopLevel* top) noexcept nogil:
    free(top.shapes)
    free_mesh(&top.tree)
