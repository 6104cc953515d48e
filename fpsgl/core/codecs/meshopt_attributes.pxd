# Mode 0 of KHR_meshopt_compression: each byte of an element is stored as a run of deltas, in blocks and groups.

from fpsgl.core.common cimport int64_t, memset, uint32_t, uint8_t
from fpsgl.core.codecs.stream cimport (ByteStream, load_little_endian, read_byte, read_bytes, read_exactly,
                                       store_little_endian, unzigzag)

cdef enum:
    MESHOPT_MAX_STRIDE = 256
    MESHOPT_MAX_CHANNELS = 64  # of four bytes each
    MESHOPT_BLOCK_BYTES = 8192
    MESHOPT_BLOCK_ELEMENTS = 256
    MESHOPT_GROUP = 16
    MESHOPT_MODE_BYTES = 4  # two bits for each group of a block

cdef enum DeltaControl:
    NARROW_DELTAS, WIDE_DELTAS, ZERO_DELTAS, LITERAL_DELTAS, VERSION_0_DELTAS

cdef enum ChannelMode:
    BYTE_CHANNEL, SHORT_CHANNEL, XOR_CHANNEL


cdef inline int delta_bits(int control, int mode) noexcept nogil:
    if control == WIDE_DELTAS:
        return 1 << mode
    if mode == 0:
        return 0
    return 1 << mode if control == VERSION_0_DELTAS else 1 << (mode - 1)


cdef inline void read_delta_group(ByteStream* stream, int bits, uint8_t* deltas) noexcept nogil:
    cdef uint8_t[MESHOPT_GROUP] packed
    cdef int i, shift, sentinel = (1 << bits) - 1
    if bits == 0:
        memset(deltas, 0, MESHOPT_GROUP)
    elif bits == 8:
        read_bytes(stream, deltas, MESHOPT_GROUP)
    else:
        read_bytes(stream, packed, MESHOPT_GROUP * bits // 8)
        for i in range(MESHOPT_GROUP):
            shift = i & 7 if bits == 1 else 8 - bits - (i * bits & 7)
            deltas[i] = packed[i * bits >> 3] >> shift & sentinel
            if deltas[i] == sentinel:
                deltas[i] = read_byte(stream)


cdef inline void read_deltas(ByteStream* stream, int control, int count, uint8_t* deltas) noexcept nogil:
    """One byte of each of a block's elements. `deltas` has room for a whole block."""
    cdef uint8_t[MESHOPT_MODE_BYTES] modes
    cdef int group, groups = (count + MESHOPT_GROUP - 1) // MESHOPT_GROUP
    if control == ZERO_DELTAS:
        memset(deltas, 0, count)
    elif control == LITERAL_DELTAS:
        read_bytes(stream, deltas, count)
    else:
        read_bytes(stream, modes, (groups + 3) // 4)
        for group in range(groups):
            read_delta_group(stream, delta_bits(control, two_bits(modes, group)), deltas + group * MESHOPT_GROUP)


cdef inline int two_bits(const uint8_t* packed, int index) noexcept nogil:
    return packed[index >> 2] >> 2 * (index & 3) & 3


cdef inline uint32_t add_channel_delta(int channel, uint32_t previous, uint32_t delta) noexcept nogil:
    """For four bytes of an element. The high half of `channel` says how far an XOR delta was rotated to the left."""
    cdef uint32_t value = 0
    cdef int i, turn = channel >> 4
    if channel == BYTE_CHANNEL:
        for i in range(4):
            value |= <uint32_t><uint8_t>((previous >> 8 * i) + unzigzag(delta >> 8 * i & 0xFF)) << 8 * i
        return value
    if channel == SHORT_CHANNEL:
        value = (previous + unzigzag(delta & 0xFFFF)) & 0xFFFF
        return value | ((previous >> 16) + unzigzag(delta >> 16)) << 16
    return previous ^ (delta >> turn | delta << ((32 - turn) & 31))


cdef inline bint decode_attributes(const uint8_t* data, int64_t size, uint8_t* out, int64_t count,
                                   int stride) noexcept nogil:
    """False if the data is damaged. The stride is a multiple of 4, up to MESHOPT_MAX_STRIDE."""
    if size < 1 or data[0] not in (0xA0, 0xA1):
        return False
    cdef bint version_1 = data[0] == 0xA1
    cdef int channel_count = stride // 4, tail = stride + (channel_count if version_1 else 0)
    cdef int padded_tail = max(tail, 24 if version_1 else 32)
    if size < 1 + padded_tail:
        return False
    cdef uint8_t[MESHOPT_MAX_CHANNELS] channels, controls
    cdef int channel, byte, control, i, elements
    for channel in range(channel_count):
        channels[channel] = data[size - channel_count + channel] if version_1 else 0
        if channels[channel] > SHORT_CHANNEL and channels[channel] & 15 != XOR_CHANNEL:
            return False

    cdef ByteStream stream = ByteStream(data + 1, data + size - padded_tail, False)
    cdef const uint8_t* previous = data + size - tail
    cdef uint8_t[4][MESHOPT_BLOCK_ELEMENTS] deltas
    cdef int block = min(MESHOPT_BLOCK_BYTES // stride // MESHOPT_GROUP * MESHOPT_GROUP, <int>MESHOPT_BLOCK_ELEMENTS)
    cdef uint32_t value, delta
    while count > 0 and not stream.damaged:
        elements = <int>min(count, <int64_t>block)
        if version_1:
            read_bytes(&stream, controls, channel_count)
        for channel in range(channel_count):
            for byte in range(4):
                control = two_bits(controls, 4 * channel + byte) if version_1 else <int>VERSION_0_DELTAS
                read_deltas(&stream, control, elements, deltas[byte])
            value = load_little_endian(previous + 4 * channel, 4)
            for i in range(elements):
                delta = deltas[0][i] | deltas[1][i] << 8 | deltas[2][i] << 16 | <uint32_t>deltas[3][i] << 24
                value = add_channel_delta(channels[channel], value, delta)
                store_little_endian(out + i * stride + 4 * channel, 4, value)
        out += elements * stride
        previous = out - stride
        count -= elements
    return read_exactly(&stream)
