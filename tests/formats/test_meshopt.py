from contextlib import suppress

import numpy as np
import pytest

from fpsgl._core import decode_meshopt
from tests.formats.meshopt_encoder import encode_attributes, encode_indices, encode_triangles


def wandering_rows(rng, count, stride):
    """Some bytes never change, some creep and some jump."""
    return np.cumsum(rng.integers(0, rng.choice([1, 2, 6, 256], stride), (count, stride)), axis=0).astype(np.uint8)


def wandering_triangles(rng, count):
    """Joined and lone ones, of new, recent and far vertices."""
    triangles, top = [(0, 1, 2)], 2

    def vertex():
        nonlocal top
        kind = rng.random()
        top += kind < 0.5
        return top if kind < 0.5 else max(top - rng.integers(9), 0) if kind < 0.8 else 60_000 + rng.integers(3)

    while len(triangles) < count:
        a, b, _ = np.roll(triangles[-rng.integers(1, min(len(triangles), 6) + 1)], rng.integers(3))
        triangles.append((b, a, vertex()) if rng.random() < 0.6 else (vertex(), vertex(), vertex()))
    return np.ravel(triangles * 2)  # the second copy starts counting again


def unfiltered(rows, filter):
    return decode_meshopt(encode_attributes(rows), len(rows), rows.strides[0], "ATTRIBUTES", filter)


def streams(rng):
    """A small one of each kind, with the arguments that decode it."""
    for version in (0, 1):
        yield encode_attributes(wandering_rows(rng, 40, 8), version), 40, 8, "ATTRIBUTES", "NONE"
    yield encode_triangles(wandering_triangles(rng, 20)), 120, 2, "TRIANGLES", "NONE"
    yield encode_indices(rng.integers(0, 99_999, 40)), 40, 4, "INDICES", "NONE"


@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize(("count", "stride"), [(1, 4), (16, 4), (17, 12), (256, 8), (600, 16), (200, 64), (70, 256)])
def test_attributes_come_back_as_they_were(count, stride, version):
    for seed in range(3):
        rows = wandering_rows(np.random.default_rng(seed), count, stride)
        data = encode_attributes(rows, version, seed)
        assert decode_meshopt(data, count, stride, "ATTRIBUTES", "NONE").tobytes() == rows.tobytes()


@pytest.mark.parametrize("stride", [2, 4])
@pytest.mark.parametrize(("mode", "encode"), [("TRIANGLES", encode_triangles), ("INDICES", encode_indices)])
def test_indices_come_back_as_they_were(mode, encode, stride):
    for seed in range(5):
        indices = wandering_triangles(np.random.default_rng(seed), 300)
        decoded = decode_meshopt(encode(indices), len(indices), stride, mode, "NONE")
        assert decoded.view(f"<u{stride}").tolist() == indices.tolist()


def test_the_specifications_example_of_a_group_decodes_to_its_deltas():
    data = b"\xa0\x02" + bytes.fromhex("175ff0bc77a9210034b5") + bytes(3 + 32)
    first_bytes = decode_meshopt(data, 16, 4, "ATTRIBUTES", "NONE")[::4].view(np.int8)
    deltas = np.diff(first_bytes, prepend=np.int8(0))
    assert deltas.tolist() == [-1, -4, -3, 26, -91, 0, -6, 6, -4, -4, 5, -5, 1, -1, 0, 0]


@pytest.mark.parametrize(("dtype", "one"), [(np.int8, 127), (np.int16, 2047)])
def test_octahedral_normals_point_the_same_way_and_keep_their_fourth_component(dtype, one):
    normals = np.random.default_rng(0).normal(size=(200, 3))
    x, y, z = normals.T / abs(normals).sum(axis=1)
    u, v = np.where(z < 0, [np.copysign(1 - abs(y), x), np.copysign(1 - abs(x), y)], [x, y])
    rows = np.rint(np.stack([u * one, v * one, np.full(200, one), np.arange(200) - 100], axis=1)).astype(dtype)
    decoded = unfiltered(rows, "OCTAHEDRAL").view(dtype).reshape(-1, 4)
    units = normals / np.linalg.norm(normals, axis=1, keepdims=True)
    assert decoded[:, :3] / np.iinfo(dtype).max == pytest.approx(units, abs=3 / one)
    assert decoded[:, 3].tolist() == rows[:, 3].tolist()


def test_a_quaternion_gets_its_largest_component_back_in_its_place():
    turn = np.array([0.8, 0.4, -0.4, 0.2])
    rows = np.int16([[*np.rint(turn[1:] * 2**0.5 * 2047), 2044 + place] for place in range(4)])
    decoded = unfiltered(rows, "QUATERNION").view(np.int16).reshape(-1, 4) / 32767
    assert decoded == pytest.approx(np.array([np.roll(turn, place) for place in range(4)]), abs=1e-3)


def test_exponential_numbers_are_exact():
    mantissas, exponents = np.int32([0, 3, -3, 2**23 - 1, -(2**23)]), np.int32([0, -1, 100, -100, 7])
    decoded = unfiltered((mantissas & 0xFFFFFF | exponents << 24)[:, None], "EXPONENTIAL").view(np.float32)
    assert decoded.tolist() == (mantissas * 2.0**exponents).tolist()


@pytest.mark.parametrize("size", [1, 2])
def test_six_bit_colours_fill_their_whole_range(size):
    rows = np.array([(63, 0, 0, 63), (20, 12, -8, 32), (0, 0, 0, 32 + 10)], f"i{size}")
    decoded = unfiltered(rows, "COLOR").view(f"u{size}").reshape(-1, 4) / (256**size - 1) * 63
    assert decoded == pytest.approx(np.array([(63, 63, 63, 63), (40, 12, 16, 0), (0, 0, 0, 20)]), abs=0.13)


@pytest.mark.parametrize("filter", ["OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"])
def test_a_filter_takes_any_bytes(filter):
    rows = np.random.default_rng(0).choice(np.uint8([0, 1, 127, 128, 255]), (2000, 8))
    assert len(unfiltered(rows, filter)) == rows.size


def test_a_stream_that_is_cut_short_or_runs_on_is_refused():
    for data, *arguments in streams(np.random.default_rng(0)):
        for damaged in [data + b"\0", *(data[:length] for length in range(len(data)))]:
            with pytest.raises(ValueError, match="bytes"):
                decode_meshopt(damaged, *arguments)


def test_a_triangle_cannot_reuse_an_edge_that_never_was():
    with pytest.raises(ValueError, match="do not decode"):
        decode_meshopt(b"\xe1\x00" + bytes(16), 3, 4, "TRIANGLES", "NONE")


@pytest.mark.parametrize(
    "arguments",
    [
        (0, 4, "ATTRIBUTES", "NONE"),
        (-1, 4, "ATTRIBUTES", "NONE"),
        (2**70, 4, "ATTRIBUTES", "NONE"),
        (1, 6, "ATTRIBUTES", "NONE"),
        (1, 260, "ATTRIBUTES", "NONE"),
        (1, 4, "ATTRIBUTES", "QUATERNION"),
        (1, 12, "ATTRIBUTES", "OCTAHEDRAL"),
        (4, 4, "TRIANGLES", "NONE"),
        (3, 2, "INDICES", "COLOR"),
    ],
)
def test_what_the_specification_rules_out_is_refused(arguments):
    with pytest.raises(ValueError, match="cannot"):
        decode_meshopt(bytes(400), *arguments)


def test_changed_bytes_and_counts_give_an_error_or_the_size_asked_for():
    rng = np.random.default_rng(1)
    for data, count, stride, *kind in streams(rng):
        for _ in range(2000):
            damaged = np.frombuffer(data, np.uint8).copy()
            damaged[rng.integers(len(data), size=rng.integers(1, 5))] = rng.integers(256)
            asked = count if rng.random() < 0.8 else int(rng.integers(1, 600))
            with suppress(ValueError):
                assert len(decode_meshopt(damaged.data, asked, stride, *kind)) == asked * stride
