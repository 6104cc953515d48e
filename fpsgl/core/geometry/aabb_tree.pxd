# The broad phase: a binary tree of boxes that come, go and move. Siblings' heights differ by at most MAX_LEAN, so
# its height is under 2.5 log2 of its size. A strict balance would join far boxes and make queries many times slower.
#
# Its layout depends on its history, which a snapshot does not keep. So nothing may depend on the order of a walk.

from fpsgl.core.common cimport (Box, INFINITY, Vec3, add, box_area, box_union, boxes_overlap, dot, int32_t, int64_t,
                                memcmp, reserve, sub)

cdef enum:
    NO_NODE = 0  # node 0 is never used, so that zeroed memory is an empty tree
    MAX_LEAN = 4
    TREE_STACK = 80

cdef extern from *:
    const double NEARNESS_WEIGHT "1e-6"

ctypedef struct TreeNode:
    Box box
    void* item  # NULL in a branch
    int32_t parent  # or the next free node
    int32_t child[2]
    int32_t height

ctypedef struct AabbTree:
    TreeNode* nodes
    int32_t capacity
    int32_t used
    int32_t free
    int32_t root

ctypedef struct TreeWalk:
    const TreeNode* nodes
    Box box
    int depth
    int32_t stack[TREE_STACK]


cdef inline bint tree_reserve(AabbTree* tree, int64_t leaves) noexcept nogil:
    """Inserting up to this many leaves will not allocate."""
    return reserve(<void**>&tree.nodes, &tree.capacity, 2 * leaves + 1, sizeof(TreeNode))


cdef inline int32_t take_node(AabbTree* tree) noexcept nogil:
    cdef int32_t index = tree.free
    if index == NO_NODE:
        tree.used += 1
        return tree.used
    tree.free = tree.nodes[index].parent
    return index


cdef inline void release_node(AabbTree* tree, int32_t index) noexcept nogil:
    tree.nodes[index].parent, tree.free = tree.free, index


cdef inline void replace_child(AabbTree* tree, int32_t parent, int32_t old, int32_t new) noexcept nogil:
    tree.nodes[new].parent = parent
    if parent == NO_NODE:
        tree.root = new
    else:
        tree.nodes[parent].child[tree.nodes[parent].child[1] == old] = new


cdef inline void join(TreeNode* nodes, int32_t parent, int32_t a, int32_t b) noexcept nogil:
    nodes[parent].child[0], nodes[parent].child[1] = a, b
    nodes[parent].box = box_union(nodes[a].box, nodes[b].box)
    nodes[parent].height = 1 + max(nodes[a].height, nodes[b].height)
    nodes[a].parent = nodes[b].parent = parent


cdef inline int32_t difference(int32_t a, int32_t b) noexcept nogil:
    return max(a - b, b - a)


cdef inline void rotate(TreeNode* nodes, int32_t index) noexcept nogil:
    """Swaps a child with one of its nephews, if that makes the least box or the node has lost its balance (Kopta et
    al. 2012, "Fast, effective BVH updates for animated scenes")."""
    cdef int32_t a = nodes[index].child[0], b = nodes[index].child[1], uncle, branch, lifted, kept
    cdef int32_t chosen[4]
    cdef int32_t joined, height
    cdef bint leans = difference(nodes[a].height, nodes[b].height) > MAX_LEAN
    cdef double gain, best = -INFINITY if leans else 0
    cdef int option
    chosen[:] = [a, NO_NODE, NO_NODE, NO_NODE]
    for option in range(4):
        uncle, branch = a if option < 2 else b, b if option < 2 else a
        if nodes[branch].item:
            continue
        lifted, kept = nodes[branch].child[option & 1], nodes[branch].child[1 - (option & 1)]
        joined = 1 + max(nodes[uncle].height, nodes[kept].height)
        height = 1 + max(joined, nodes[lifted].height)
        # A node's height may change by one at most, or its parent could lean further than one swap mends.
        if (difference(nodes[uncle].height, nodes[kept].height) > MAX_LEAN
                or difference(joined, nodes[lifted].height) > MAX_LEAN or difference(height, nodes[index].height) > 1):
            continue
        gain = box_area(nodes[branch].box) - box_area(box_union(nodes[uncle].box, nodes[kept].box))
        if gain > best:
            best = gain
            chosen[:] = [lifted, branch, uncle, kept]
    if chosen[1] != NO_NODE:
        a, b = chosen[0], chosen[1]
        join(nodes, b, chosen[2], chosen[3])
    join(nodes, index, a, b)


cdef inline void mend_upwards(AabbTree* tree, int32_t index) noexcept nogil:
    cdef TreeNode* nodes = tree.nodes
    cdef TreeNode earlier
    while index != NO_NODE:
        earlier = nodes[index]
        rotate(nodes, index)
        if earlier.height == nodes[index].height and not memcmp(&earlier.box, &nodes[index].box, sizeof(Box)):
            return
        index = earlier.parent


cdef inline double cost_of_adding(const TreeNode* node, Box box) noexcept nogil:
    """The area that it adds, and a little for distance, which decides between boxes that both hold it."""
    cdef Vec3 offset = sub(add(node.box.low, node.box.high), add(box.low, box.high))
    return box_area(box_union(node.box, box)) - box_area(node.box) + NEARNESS_WEIGHT * dot(offset, offset)


cdef inline int32_t tree_insert(AabbTree* tree, Box box, void* item) noexcept nogil:
    cdef TreeNode* nodes = tree.nodes
    cdef int32_t leaf = take_node(tree), sibling = tree.root, a, b
    nodes[leaf].box, nodes[leaf].item, nodes[leaf].height, nodes[leaf].parent = box, item, 0, NO_NODE
    if sibling == NO_NODE:
        tree.root = leaf
        return leaf
    while nodes[sibling].item == NULL:
        a, b = nodes[sibling].child[0], nodes[sibling].child[1]
        sibling = a if cost_of_adding(&nodes[a], box) <= cost_of_adding(&nodes[b], box) else b
    cdef int32_t branch = take_node(tree)
    nodes[branch].item = NULL
    replace_child(tree, nodes[sibling].parent, sibling, branch)
    join(nodes, branch, sibling, leaf)
    mend_upwards(tree, nodes[branch].parent)
    return leaf


cdef inline void tree_remove(AabbTree* tree, int32_t leaf) noexcept nogil:
    cdef TreeNode* nodes = tree.nodes
    cdef int32_t branch = nodes[leaf].parent, above
    release_node(tree, leaf)
    if branch == NO_NODE:
        tree.root = NO_NODE
        return
    above = nodes[branch].parent
    replace_child(tree, above, branch, nodes[branch].child[nodes[branch].child[0] == leaf])
    release_node(tree, branch)
    mend_upwards(tree, above)


cdef inline void start_walk(TreeWalk* walk, const AabbTree* tree, Box box) noexcept nogil:
    walk.nodes, walk.box, walk.stack[0], walk.depth = tree.nodes, box, tree.root, tree.root != NO_NODE


cdef inline void* next_item(TreeWalk* walk) noexcept nogil:
    """The next item whose box overlaps the walk's, or NULL."""
    cdef const TreeNode* node
    while walk.depth:
        walk.depth -= 1
        node = &walk.nodes[walk.stack[walk.depth]]
        if boxes_overlap(&node.box, &walk.box):
            if node.item:
                return node.item
            walk.stack[walk.depth], walk.stack[walk.depth + 1] = node.child[0], node.child[1]
            walk.depth += 2
    return NULL
