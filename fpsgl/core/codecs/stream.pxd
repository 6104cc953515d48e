# Reading packed bytes. A read past the end gives 0 and is remembered, so decoders need only ask once they are done.

from fpsgl.core.common cimport memcpy, memset, uint32_t, uint8_t

cdef struct ByteStream:
    const uint8_t* at
    const uint8_t* end
    bint damaged


cdef inline uint8_t read_byte(ByteStream* stream) noexcept nogil:
    if stream.at == stream.end:
        stream.damaged = True
        return 0
    cdef uint8_t byte = stream.at[0]
    stream.at += 1
    return byte


cdef inline void read_bytes(ByteStream* stream, uint8_t* out, int count) noexcept nogil:
    if count > stream.end - stream.at:
        stream.damaged = True
        memset(out, 0, count)
    else:
        memcpy(out, stream.at, count)
        stream.at += count


cdef inline uint32_t read_varint(ByteStream* stream) noexcept nogil:
    """Unsigned LEB128, of at most five bytes."""
    cdef uint32_t value = 0, byte
    cdef int i
    for i in range(5):
        byte = read_byte(stream)
        value |= (byte & 127) << 7 * i
        if byte < 128:
            return value
    stream.damaged = True
    return 0


cdef inline bint read_exactly(const ByteStream* stream) noexcept nogil:
    return stream.at == stream.end and not stream.damaged


cdef inline uint32_t unzigzag(uint32_t value) noexcept nogil:
    return ~(value >> 1) if value & 1 else value >> 1


cdef inline uint32_t load_little_endian(const uint8_t* at, int size) noexcept nogil:
    cdef uint32_t value = 0
    cdef int i
    for i in range(size):
        value |= <uint32_t>at[i] << 8 * i
    return value


cdef inline void store_little_endian(uint8_t* at, int size, uint32_t value) noexcept nogil:
    cdef int i
    for i in range(size):
        at[i] = <uint8_t>(value >> 8 * i)
