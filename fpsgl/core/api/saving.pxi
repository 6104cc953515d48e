# Snapshots and pickles.
#
# A snapshot is a checksum, the gravity, then a header and a state for each collider in order of id. It is checked
# whole before anything changes. Numbers are stored as they are in memory, so it is for one version only.

from fpsgl.core.common cimport Pose, Vec3, fabs, int32_t, length, malloc, memcpy, quat_dot, uint32_t
from fpsgl.core.geometry cimport Leaf, Mesh, Node
from fpsgl.core.space cimport CHARACTER, MAX_COORDINATE
# Uses collider, prop, world

import struct
import zlib

cdef bytes SNAPSHOT_TAG = b"fpsgl world\0"

cdef const double LARGEST_SAVED = 1e21  # above any speed, and its square is finite
cdef const double UNIT_TOLERANCE = 1e-6

ctypedef struct RecordHeader:
    int32_t id
    int32_t kind
    uint32_t fingerprint
    uint32_t layer
    int32_t enabled
    uint32_t size


cdef bint are_sane(const double* numbers, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(count):
        if not fabs(numbers[i]) <= LARGEST_SAVED:
            return False
    return True


cdef bint is_sane_pose(const Pose* pose) noexcept nogil:
    return (length(pose.position) <= 4 * MAX_COORDINATE
            and fabs(quat_dot(pose.rotation, pose.rotation) - 1) < UNIT_TOLERANCE)


cdef bint unpack(bytes data, void* into_struct, size_t size) except -1:
    if <size_t>len(data) != size:
        return False
    memcpy(into_struct, <const char*>data, size)
    return True


cdef bytes pack_ids(list ids):
    return struct.pack(f"I{len(ids)}i", len(ids), *ids)


cdef tuple unpack_ids(bytes data):
    """The ids, and the bytes after them. Data that is too short leaves none of either."""
    try:
        count = struct.unpack_from("I", data)[0]
        return list(struct.unpack_from(f"{count}i", data, 4)), data[4 + 4 * count:]
    except struct.error:
        return [], b""


def seal(bytes tag not None, bytes payload not None):
    return b"".join((tag, zlib.crc32(payload).to_bytes(4, "little"), payload))


def unseal(bytes tag not None, data):
    if not isinstance(data, (bytes, bytearray, memoryview)):
        raise TypeError(f"a snapshot is bytes, not {type(data).__name__}")
    cdef bytes whole = bytes(data)
    cdef bytes payload = whole[len(tag) + 4:]
    if not whole.startswith(tag):
        raise ValueError("these bytes are not a snapshot of this kind of thing")
    if whole[len(tag):len(tag) + 4] != zlib.crc32(payload).to_bytes(4, "little"):
        raise ValueError("the snapshot is damaged")
    return payload


cdef bytes save_world(World world):
    cdef list pieces = [(<char*>&world.space.gravity)[:sizeof(Vec3)]]
    cdef Collider collider
    cdef RecordHeader header
    for collider in list(world.members.values()):
        header.fingerprint = collider.fingerprint()
        world.check_readable()
        state = collider.state()
        header.id, header.kind, header.size = collider.shape.id, collider.shape.kind, len(state)
        header.layer, header.enabled = collider.shape.layer, collider.shape.enabled
        pieces.append((<char*>&header)[:sizeof(header)])
        pieces.append(state)
    return seal(SNAPSHOT_TAG, b"".join(pieces))


cdef int restore_world(World world, object data) except -1:
    cdef bytes payload = unseal(SNAPSHOT_TAG, data), state
    cdef list records = []
    cdef Collider collider
    cdef RecordHeader header
    cdef Vec3 gravity
    cdef Py_ssize_t at = sizeof(gravity)
    if not (unpack(payload[:at], &gravity, at) and length(gravity) <= 2 * MAX_GRAVITY):
        raise ValueError("the snapshot is damaged")
    for collider in list(world.members.values()):
        if not unpack(payload[at:at + sizeof(header)], &header, sizeof(header)) or (
                header.id != collider.shape.id or header.kind != <int32_t>collider.shape.kind
                or header.fingerprint != collider.fingerprint()):
            raise ValueError(f"the snapshot is of another set of things: it has no {collider!r} in that place")
        at += sizeof(header) + header.size
        state = payload[at - header.size:at]
        if not collider.is_valid_state(state):
            raise ValueError(f"the snapshot is damaged at {collider!r}")
        records.append((collider, header.layer, header.enabled != 0, state))
    if at != len(payload):
        raise ValueError("the snapshot is of another set of things: it has some that this world lacks")
    world.check_writable()
    world.space.gravity = gravity
    # Switching a thing on disturbs others, so their states go in afterwards, and characters' last of all.
    for collider, layer, enabled, _ in records:
        collider.set_filter(layer, enabled)
    for collider, _, _, state in records:
        if collider.shape.kind != CHARACTER:
            collider.set_state(state)
    for collider, _, _, state in records:
        if collider.shape.kind == CHARACTER:
            collider.set_state(state)
    return 0


cdef object pack_mesh(const Mesh* mesh):
    """The built tree, so that a worker process need not build it again."""
    return (mesh.root, mesh.bounds, (<char*>mesh.nodes)[:mesh.node_count * sizeof(Node)] if mesh.nodes else b"",
            (<char*>mesh.leaves)[:mesh.leaf_count * sizeof(Leaf)])


cdef int unpack_mesh(object packed, Mesh* mesh) except -1:
    cdef bytes nodes, leaves
    mesh.root, mesh.bounds, nodes, leaves = packed
    mesh.nodes, mesh.leaves = <Node*>malloc(len(nodes) + 1), <Leaf*>malloc(len(leaves) + 1)
    if mesh.nodes == NULL or mesh.leaves == NULL:
        raise MemoryError
    memcpy(mesh.nodes, <const char*>nodes, len(nodes))
    memcpy(mesh.leaves, <const char*>leaves, len(leaves))
    mesh.node_count, mesh.leaf_count = len(nodes) // sizeof(Node), len(leaves) // sizeof(Leaf)
    return 0


cdef tuple pack_world(World world):
    cdef Collider collider
    cdef list definitions = []
    for collider in world.members.values():
        definitions.append((collider, collider.shape.id, collider.fingerprint(), collider.definition()))
    return definitions, world.space.next_id, save_world(world)


cdef int unpack_world(World world, tuple packed) except -1:
    """The colliders come blank. They refer to their world, so only it can be sure to find them all made."""
    cdef Collider collider
    definitions, next_id, snapshot = packed
    for collider, id, fingerprint, definition in definitions:
        if collider.shape != NULL or id < world.space.next_id:
            raise TypeError("a World cannot share its colliders; copy it with copy.deepcopy or pickle")
        world.space.next_id = id
        collider.define(world, definition)
        collider._fingerprint = fingerprint
    world.space.next_id = max(next_id, world.space.next_id)
    return restore_world(world, snapshot)
