# A scene's draw items, for fpsgl/render/: placing, culling and sorting them, and cutting them into draw calls.

from fpsgl.core.common cimport (Box, Vec3, absolute, add, as_tuple, box_placed, box_union, clamp, component, dot,
                                int64_t, length, memcpy, out_of, sub, uint8_t, vec3)
from fpsgl.core.skeletal cimport Affine, affine_point, affine_product, load_affine
from fpsgl.core.rendering cimport (CullingFrustum, DrawItem, DrawKey, InstanceData, MAX_FRUSTUM_PLANES, MapRectangle,
                                   allowed_error, cube_faces_reached, extrude_frustum, half_axis, holds_lamp, item_box,
                                   no_box, part_diagonal, place_item, reaches_frustum, rectangle_area, run_of,
                                   shadow_exceeds, share_distances, sort_draw_keys, sorting_distance)
from fpsgl.core.lighting cimport narrow

from cpython.bytes cimport PyBytes_FromStringAndSize

cdef enum:
    FEWEST_SIMPLIFIED = 600  # indices: a smaller mesh costs too little to be worth levels of detail
    ERROR_SPREAD = 3  # a copy that may be this many times coarser than the others starts another draw call

DRAW_ITEM = np.dtype([
    ("centre", "f8", 3), ("half", "f8", 3),  # of its box in the world
    ("reach", "f8", 3),  # the half size that it is culled by
    ("opacity", "f8"), ("batch", "i8"), ("row", "i8"),  # its node's, in the scene's buffers
    ("visible", "?"), ("blended", "?"), ("mirrored", "?"), ("clustered", "?"), ("skinned", "?"),
    ("custom", "?"),  # its material has a shader
    ("self_lit", "?"), ("deforms", "?"), ("is_sky", "?"),
    ("moved", "?"),  # in the last `place`
    ("casts_static", "?"), ("casts_dynamic", "?"),
    ("tint_opacity", "f4"),
    ("range", "i8", 2),  # the first of its batch's indices, and their count
    ("instance", "f4", 20),
    ("key", "i8"),  # names the part as it now is
    ("changed_at", "i8"),  # differs when its shadow may
    ("bounds", "f8", (2, 3)),  # in its mesh's space
    ("stretch", "f8", 3),  # from the batch's mesh to the part's own
    ("origin", "f8", 3),  # that a skin's joints are relative to
    ("part_size", "f8", 3),  # of the whole mesh
])
assert DRAW_ITEM.itemsize == sizeof(DrawItem)


@cython.final
cdef class ItemTable:
    """Lists of items are arrays of their rows in `items`, which are ordered by batch."""
    cdef readonly object items
    cdef uint8_t[::1] storage, scratch
    cdef DrawItem* first
    cdef Py_ssize_t count

    def __cinit__(self, Py_ssize_t count):
        self.items, self.count = np.zeros(count, DRAW_ITEM), count
        self.storage, self.scratch = self.items.view(np.uint8), np.empty(1, np.uint8)
        self.first = <DrawItem*>&self.storage[0] if count else NULL

    cdef inline DrawItem* item(self, Py_ssize_t index) except NULL:
        if not 0 <= index < self.count:
            raise ValueError(f"there is no item {index}")
        return self.first + index

    cdef DrawKey* keys(self, Py_ssize_t count) except NULL:
        """Room to list so many items, and to sort them."""
        if <size_t>self.scratch.shape[0] < 2 * count * sizeof(DrawKey):
            self.scratch = np.empty(2 * count * sizeof(DrawKey), np.uint8)
        return <DrawKey*>&self.scratch[0]

    def place(self, const double[:, :, ::1] world not None, const int64_t[::1] revisions not None, int64_t since):
        cdef DrawItem* item
        cdef Py_ssize_t i
        if not (world.shape[0] == revisions.shape[0] and world.shape[1] == world.shape[2] == 4):
            raise ValueError("world must have a 4 x 4 matrix for each revision")
        for i in range(self.count):
            item = self.first + i
            check_item_row(item, world.shape[0])
            item.moved = item.skinned or revisions[item.row] > since
            if item.moved:
                place_item(item, load_affine(&world[item.row, 0, 0]))

    def place_instances(self, Py_ssize_t first, const double[:, :, ::1] instances not None,
                        const double[:, ::1] world not None):
        if not instances.shape[1] == instances.shape[2] == world.shape[0] == world.shape[1] == 4:
            raise ValueError("matrices must be 4 x 4")
        cdef Affine instance, parent = load_affine(&world[0, 0])
        cdef Py_ssize_t i
        for i in range(instances.shape[0]):
            instance = load_affine(&instances[i, 0, 0])
            place_item(self.item(first + i), affine_product(&instance, &parent))

    def reshape(self, Py_ssize_t first, Py_ssize_t end, low, high, origin):
        cdef Box bounds = Box(read_any_vector(low), read_any_vector(high))
        cdef Vec3 place = read_any_vector(origin)
        cdef Py_ssize_t i
        for i in range(first, end):
            self.item(i).bounds, self.item(i).origin = bounds, place

    def wide_and_moved(self, double width):
        cdef const DrawItem* item
        cdef list found = []
        cdef Py_ssize_t i
        for i in range(self.count):
            item = self.first + i
            if item.moved and not item.first_index and (item.clustered or item.half.x + item.half.z >= width):
                found.append((part_diagonal(item), i))
        return found

    def show(self, buffers, int64_t static_until, int64_t frame):
        cdef const double[:] visible = buffers.visible, camera_visible = buffers.camera_visible
        cdef const double[:] casts_shadow = buffers.casts_shadow, opacity = buffers.opacity
        cdef const int64_t[::1] revisions = buffers.row_revisions
        cdef Py_ssize_t i, rows = min(visible.shape[0], camera_visible.shape[0], casts_shadow.shape[0],
                                      opacity.shape[0], revisions.shape[0])
        cdef DrawItem* item
        cdef Box bounds = no_box()
        cdef bint casts, dynamic, changed = False
        for i in range(self.count):
            item = self.first + i
            check_item_row(item, rows)
            item.opacity = opacity[item.row] * item.tint_opacity
            item.instance.fade = <float>item.opacity
            item.visible = visible[item.row] * camera_visible[item.row] > 0 and item.opacity > 0
            item.changed_at = -frame if item.deforms else revisions[item.row]
            casts = visible[item.row] * casts_shadow[item.row] > 0 and not item.is_sky
            dynamic = item.deforms or revisions[item.row] > static_until
            changed |= item.casts_static != (casts and not dynamic)
            item.casts_static, item.casts_dynamic = casts and not dynamic, casts and dynamic
            if not item.is_sky:
                bounds = box_union(bounds, item_box(item))
        if not bounds.low.x <= bounds.high.x:
            bounds = Box(vec3(0, 0, 0), vec3(0, 0, 0))
        return changed, (as_tuple(bounds.low), as_tuple(bounds.high))

    def queues(self, planes, eye):
        cdef CullingFrustum frustum = read_frustum(planes)
        cdef Vec3 origin = read_any_vector(eye)
        cdef DrawKey* keys = self.keys(self.count)
        cdef const DrawItem* item
        cdef list faded = [], transparent = []
        cdef Py_ssize_t i, count = 0
        for i in range(self.count):
            item = self.first + i
            if item.visible and reaches_frustum(item, &frustum):
                if item.blended or item.opacity < 1:
                    (transparent if item.blended else faded).append(i)
                else:
                    keys[count], count = DrawKey(0, run_of(item), sorting_distance(item, origin), i), count + 1
        share_distances(keys, count, self.first)
        return items_of(sort_draw_keys(keys, count), count), np.array(faded, np.intp), np.array(transparent, np.intp)

    def inside(self, const Py_ssize_t[::1] items not None, planes):
        cdef CullingFrustum frustum = read_frustum(planes)
        cdef DrawKey* keys = self.keys(items.shape[0])
        cdef Py_ssize_t i, count = 0
        for i in range(items.shape[0]):
            keys[count].item = items[i]
            count += reaches_frustum(self.item(items[i]), &frustum)
        return items_of(keys, count)

    def dynamic_shadows(self, planes, eye, to_sun, double least_angle):
        cdef CullingFrustum frustum = read_frustum(planes)
        cdef Vec3 origin = read_any_vector(eye), sun = read_any_vector(to_sun)
        cdef DrawKey* keys = self.keys(self.count)
        cdef const DrawItem* item
        cdef Py_ssize_t i, count = 0
        extrude_frustum(&frustum, sun)
        for i in range(self.count):
            item = self.first + i
            if item.casts_dynamic and shadow_exceeds(item, origin, sun, least_angle):
                keys[count].item = i
                count += reaches_frustum(item, &frustum)
        return items_of(keys, count)

    def lamp_casters(self, const Py_ssize_t[::1] items not None, position, double node_id, double reach, double share):
        cdef Vec3 lamp = read_any_vector(position)
        cdef list faces = [[], [], [], [], [], []]
        cdef const DrawItem* item
        cdef Py_ssize_t i
        cdef int face, reached
        for i in range(items.shape[0]):
            item = self.item(items[i])
            reached = cube_faces_reached(sub(item.centre, lamp), item.half, reach, share)
            if reached and not holds_lamp(item, lamp, node_id):
                for face in range(6):
                    if reached >> face & 1:
                        (<list>faces[face]).append(items[i])
        return faces

    def half_axes(self, const Py_ssize_t[::1] items not None):
        axes = np.empty((items.shape[0], 3, 3))
        cdef double[:, :, ::1] rows = axes
        cdef Py_ssize_t i
        cdef int j
        for i in range(items.shape[0]):
            for j in range(3):
                (<Vec3*>&rows[i, j, 0])[0] = half_axis(self.item(items[i]), j)
        return axes

    def shadow_key(self, list items not None):
        return [(self.item(index).key, self.item(index).changed_at) for index in items]

    def by_batch(self, const Py_ssize_t[::1] items not None, direction):
        cdef Vec3 away = read_any_vector(direction)
        cdef DrawKey* keys = self.keys(items.shape[0])
        cdef const DrawItem* item
        cdef Py_ssize_t i
        for i in range(items.shape[0]):
            item = self.item(items[i])
            keys[i] = DrawKey(0, run_of(item), dot(item.centre, away), items[i])
        return items_of(sort_draw_keys(keys, items.shape[0]), items.shape[0])

    def runs(self, const Py_ssize_t[::1] items not None, const int64_t[:, :] ranges=None, tolerance=None):
        cdef Py_ssize_t i, start = 0, end, copies, count = items.shape[0]
        cdef const DrawItem* head
        cdef const DrawItem* item
        cdef int64_t first, size, head_first = 0, head_size = 0
        cdef list calls, runs = []
        cdef double metres = 0, angle = 0, error = 0, least = 0
        cdef Vec3 eye = vec3(0, 0, 0)
        if tolerance is not None:
            metres, angle, eye = tolerance[0], tolerance[1], read_any_vector(tolerance[2])
        if ranges is not None and not (ranges.shape[0] == count and ranges.shape[1] == 2):
            raise ValueError("ranges must have a first index and a count for each item")
        while start < count:
            head, end, calls = self.item(items[start]), start, []
            while end < count:
                item = self.item(items[end])
                first = item.first_index if ranges is None else ranges[end, 0]
                size = item.index_count if ranges is None else ranges[end, 1]
                if (metres or angle) and size >= FEWEST_SIMPLIFIED and not item.clustered:
                    error = allowed_error(item, metres, angle, eye)
                else:
                    error = 0
                if end == start:
                    head_first, head_size, least = first, size, error
                elif error > ERROR_SPREAD * least:
                    break
                elif run_of(item) != run_of(head) or not (head.clustered or first == head_first and size == head_size):
                    break
                if end == start or head.clustered:
                    calls.append((first, size))
                end, least = end + 1, min(least, error)
            copies = 1 if head.clustered else end - start
            data = PyBytes_FromStringAndSize(NULL, copies * sizeof(InstanceData))
            for i in range(copies):
                memcpy(<char*>data + i * sizeof(InstanceData), &self.item(items[start + i]).instance,
                       sizeof(InstanceData))
            runs.append((head.batch, head.mirrored != 0, data, copies, calls, least))
            start = end
        return runs

    def nearest_character(self, eye):
        cdef Vec3 gap, origin = read_any_vector(eye)
        cdef const DrawItem* item
        cdef const DrawItem* nearest = NULL
        cdef Box box = no_box()
        cdef Py_ssize_t i
        for i in range(self.count):
            item = self.first + i
            if item.skinned and item.casts_dynamic:
                if nearest == NULL or length(sub(item.centre, origin)) < length(sub(nearest.centre, origin)):
                    nearest = item
        if nearest == NULL:
            return None
        for i in range(self.count):
            item = self.first + i
            if item.skinned and item.casts_dynamic:
                gap = sub(absolute(sub(item.centre, nearest.centre)), add(item.half, nearest.half))
                if max(gap.x, gap.y, gap.z) <= 0:
                    box = box_union(box, item_box(item))
        return as_tuple(box.low), as_tuple(box.high)


def shadow_footprints(const double[:, :] centres not None, const double[:, :, :] half_axes not None,
                      const double[:, ::1] to_clip not None, double margin):
    if not (centres.shape[0] == half_axes.shape[0] and centres.shape[1] == half_axes.shape[1] == half_axes.shape[2] == 3
            and to_clip.shape[0] == to_clip.shape[1] == 4):
        raise ValueError("centres must have the shape [N, 3], half_axes [N, 3, 3], and to_clip [4, 4]")
    cdef Affine projection = load_affine(&to_clip[0, 0])
    cdef MapRectangle one, around = MapRectangle(1, 1, -1, -1)
    cdef Vec3 centre, half, axis
    cdef list rectangles = []
    cdef double area = 0
    cdef Py_ssize_t i, j
    for i in range(centres.shape[0]):
        centre = affine_point(&projection, vec3(centres[i, 0], centres[i, 1], centres[i, 2]))
        half = vec3(margin, margin, 0)
        for j in range(3):
            axis = vec3(half_axes[i, j, 0], half_axes[i, j, 1], half_axes[i, j, 2])
            half = add(half, absolute(out_of(&projection.axes, axis)))
        one = MapRectangle(clamp(centre.x - half.x, -1, 1), clamp(centre.y - half.y, -1, 1),
                           clamp(centre.x + half.x, -1, 1), clamp(centre.y + half.y, -1, 1))
        if rectangle_area(one) > 0:
            area += rectangle_area(one)
            around = MapRectangle(min(around.left, one.left), min(around.bottom, one.bottom),
                                  max(around.right, one.right), max(around.top, one.top))
            rectangles.append((one.left, one.bottom, one.right, one.top))
    if rectangles and area > rectangle_area(around):
        return [(around.left, around.bottom, around.right, around.top)]
    return rectangles


def cube_faces(const double[:, :, :] boxes not None, position, double reach, double share):
    if not (boxes.shape[1] == 2 and boxes.shape[2] == 3):
        raise ValueError("boxes must have the shape [N, 2, 3]")
    cdef Vec3 lamp = read_any_vector(position)
    cdef Py_ssize_t i
    cdef int faces = 0
    for i in range(boxes.shape[0]):
        faces |= cube_faces_reached(sub(vec3(boxes[i, 0, 0], boxes[i, 0, 1], boxes[i, 0, 2]), lamp),
                                    vec3(boxes[i, 1, 0], boxes[i, 1, 1], boxes[i, 1, 2]), reach, share)
    return [face for face in range(6) if faces >> face & 1]


def joint_texels(const double[:, :, ::1] joints not None, const Py_ssize_t[::1] used not None,
                 const double[:, :, ::1] boxes not None, margin, float[:, ::1] texels not None):
    cdef Py_ssize_t i, axis, count = texels.shape[0] // 3
    if not (0 < used.shape[0] == boxes.shape[0] and count <= joints.shape[0] and boxes.shape[1] == 2
            and boxes.shape[2] == 3 and joints.shape[1] == joints.shape[2] == texels.shape[1] == 4):
        raise ValueError("there must be a box for each joint in use, and a matrix for each three texels")
    for i in range(used.shape[0]):
        if not 0 <= used[i] < joints.shape[0]:
            raise ValueError(f"there is no joint {used[i]}")
    cdef const double* anchor = &joints[used[0], 3, 0]
    cdef Vec3 origin = vec3(<float>anchor[0], <float>anchor[1], <float>anchor[2]), reach = read_any_vector(margin)
    cdef Affine joint
    cdef Box box, bounds = no_box()
    for i in range(count):
        for axis in range(3):
            narrow(&texels[3 * i + axis, 0], vec3(joints[i, 0, axis], joints[i, 1, axis], joints[i, 2, axis]))
            texels[3 * i + axis, 3] = <float>(joints[i, 3, axis] - component(origin, axis))
    for i in range(used.shape[0]):
        joint, box = load_affine(&joints[used[i], 0, 0]), (<const Box*>&boxes[i, 0, 0])[0]
        box = Box(sub(box.low, reach), add(box.high, reach))
        bounds = box_union(bounds, box_placed(box, &joint.axes, sub(joint.origin, origin)))
    return as_tuple(bounds.low), as_tuple(bounds.high), as_tuple(origin)


cdef inline int check_item_row(const DrawItem* item, Py_ssize_t rows) except -1:
    if not 0 <= item.row < rows:
        raise ValueError(f"the scene has no row {item.row}")
    return 0


cdef inline Vec3 read_any_vector(object value) except *:
    """It may have overflowed, in a scene that is absurdly scaled. That only spoils the picture."""
    x, y, z = value.tolist() if type(value) is np.ndarray else value
    return vec3(x, y, z)


cdef CullingFrustum read_frustum(object planes) except *:
    cdef CullingFrustum frustum
    frustum.count = 0
    for x, y, z, offset in planes.tolist() if type(planes) is np.ndarray else planes:
        if frustum.count == MAX_FRUSTUM_PLANES:
            raise ValueError(f"a frustum can have {MAX_FRUSTUM_PLANES} planes")
        frustum.normals[frustum.count], frustum.offsets[frustum.count] = vec3(x, y, z), offset
        frustum.count += 1
    return frustum


cdef object items_of(const DrawKey* keys, Py_ssize_t count):
    result = np.empty(count, np.intp)
    cdef Py_ssize_t[::1] items = result
    cdef Py_ssize_t i
    for i in range(count):
        items[i] = keys[i].item
    return result
