# Modes 1 and 2 of KHR_meshopt_compression: triangles that mostly reuse recent edges and vertices, and other indices.

from fpsgl.core.common cimport int64_t, memset, uint32_t, uint8_t
from fpsgl.core.codecs.stream cimport ByteStream, read_byte, read_exactly, read_varint, store_little_endian, unzigzag

cdef enum:
    MESHOPT_FIFO = 16
    CODE_TABLE_BYTES = 16
    INDEX_TAIL_BYTES = 4


cdef struct IndexFifo:
    uint32_t[MESHOPT_FIFO] items
    int64_t pushed


cdef struct TriangleDecoder:
    ByteStream stream
    IndexFifo edge_starts, edge_ends, vertices
    uint32_t next, last


cdef inline void fifo_push(IndexFifo* fifo, uint32_t index) noexcept nogil:
    fifo.items[fifo.pushed % MESHOPT_FIFO] = index
    fifo.pushed += 1


cdef inline uint32_t fifo_recent(const IndexFifo* fifo, int age, ByteStream* stream) noexcept nogil:
    if age >= fifo.pushed:
        stream.damaged = True
        return 0
    return fifo.items[(fifo.pushed - 1 - age) % MESHOPT_FIFO]


cdef inline void push_edge(TriangleDecoder* decoder, uint32_t start, uint32_t end) noexcept nogil:
    fifo_push(&decoder.edge_starts, start)
    fifo_push(&decoder.edge_ends, end)


cdef inline uint32_t read_corner(TriangleDecoder* decoder, int code, int age) noexcept nogil:
    """Code 0 is the next new vertex, 15 is one that is spelled out, and the others are in the FIFO at `age`."""
    if code == 0:
        decoder.next += 1
        return decoder.next - 1
    if code == 15:
        decoder.last += unzigzag(read_varint(&decoder.stream))
        return decoder.last
    return fifo_recent(&decoder.vertices, age, &decoder.stream)


cdef inline void read_joined_triangle(TriangleDecoder* decoder, int code, bint steps, uint32_t* corners) noexcept nogil:
    """One that shares a recent edge. With `steps`, codes 13 and 14 step down and up from the last index."""
    cdef int third = code & 15
    corners[0] = fifo_recent(&decoder.edge_starts, code >> 4, &decoder.stream)
    corners[1] = fifo_recent(&decoder.edge_ends, code >> 4, &decoder.stream)
    if steps and third in (13, 14):
        decoder.last += <uint32_t>(-1 if third == 13 else 1)
        corners[2] = decoder.last
        fifo_push(&decoder.vertices, corners[2])
    else:
        corners[2] = read_corner(decoder, third, third)
        if third in (0, 15):
            fifo_push(&decoder.vertices, corners[2])


cdef inline void read_lone_triangle(TriangleDecoder* decoder, int code, const uint8_t* table,
                                    uint32_t* corners) noexcept nogil:
    cdef int i, others = table[code & 15] if code < 0xFE else read_byte(&decoder.stream)
    cdef int[3] codes = [15 if code == 0xFF else 0, others >> 4, others & 15]
    if code >= 0xFE and others == 0:
        decoder.next = 0
    for i in range(3):
        corners[i] = read_corner(decoder, codes[i], codes[i] - 1)
    for i in range(3):
        if codes[i] in (0, 15):
            fifo_push(&decoder.vertices, corners[i])
    push_edge(decoder, corners[1], corners[0])


cdef inline bint decode_triangles(const uint8_t* data, int64_t size, uint8_t* out, int64_t count,
                                  int stride) noexcept nogil:
    """False if the data is damaged. The count is a multiple of 3. Version 0 is older than the specification."""
    cdef int64_t i, triangles = count // 3
    if size < 1 + triangles + CODE_TABLE_BYTES or data[0] not in (0xE0, 0xE1):
        return False
    cdef const uint8_t* table = data + size - CODE_TABLE_BYTES
    cdef TriangleDecoder decoder
    memset(&decoder, 0, sizeof(decoder))
    decoder.stream = ByteStream(data + 1 + triangles, table, False)
    cdef uint32_t[3] corners
    cdef int k
    for i in range(triangles):
        if data[1 + i] < 0xF0:
            read_joined_triangle(&decoder, data[1 + i], data[0] == 0xE1, corners)
        else:
            read_lone_triangle(&decoder, data[1 + i], table, corners)
        push_edge(&decoder, corners[2], corners[1])
        push_edge(&decoder, corners[0], corners[2])
        for k in range(3):
            store_little_endian(out + (3 * i + k) * stride, stride, corners[k])
    return read_exactly(&decoder.stream)


cdef inline bint decode_indices(const uint8_t* data, int64_t size, uint8_t* out, int64_t count,
                                int stride) noexcept nogil:
    """False if the data is damaged. Each index is a delta from one of two baselines."""
    if size < 1 + count + INDEX_TAIL_BYTES or data[0] not in (0xD0, 0xD1):
        return False
    cdef ByteStream stream = ByteStream(data + 1, data + size - INDEX_TAIL_BYTES, False)
    cdef uint32_t[2] baselines = [0, 0]
    cdef uint32_t code
    cdef int64_t i
    for i in range(count):
        code = read_varint(&stream)
        baselines[code & 1] += unzigzag(code >> 1)
        store_little_endian(out + i * stride, stride, baselines[code & 1])
    return read_exactly(&stream)
