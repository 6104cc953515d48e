import numpy as np
import pytest

from fpsgl.scene import Channel, Scene, transforms

STARTS, ENDS = transforms.normalized(np.random.default_rng(0).normal(size=(2, 50, 4)))


def test_slerp_turns_steadily_by_the_shorter_way_for_one_or_for_many():
    amounts = np.linspace(0, 1, 50)
    ends = transforms.same_hemisphere(ENDS, STARTS)
    angles = np.arccos((STARTS * ends).sum(axis=1))
    expected = ((np.sin((1 - amounts) * angles) * STARTS.T + np.sin(amounts * angles) * ends.T) / np.sin(angles)).T
    assert np.transpose(transforms.slerp(STARTS.T, ENDS.T, amounts)) == pytest.approx(expected, abs=1e-6)
    channels = [Channel(Scene().add(), "rotation", (0, 1), pair) for pair in zip(STARTS, ENDS, strict=True)]
    singly = list(map(Channel.at, channels, amounts))
    assert transforms.same_hemisphere(np.array(singly), expected) == pytest.approx(expected, abs=1e-6)


def test_a_quaternion_and_its_matrix_turn_alike():
    matrices = transforms.compose((4, 5, 6), STARTS)
    assert np.transpose(transforms.quat_axes(STARTS.T), (2, 0, 1)) == pytest.approx(matrices[:, :3, :3])
    turned = transforms.rotate((1, 2, 3), STARTS.T, (4, 5, 6))
    assert np.transpose(turned) == pytest.approx(transforms.transform(np.array([[1, 2, 3]]), matrices)[:, 0])


def test_euler_angles_roll_then_pitch_then_yaw():
    quarter = np.pi / 2
    axes = transforms.quat_axes(transforms.quat_from_euler(quarter, quarter, quarter))
    assert np.array(axes) == pytest.approx(np.array([(1, 0, 0), (0, 0, 1), (0, -1, 0)]))
    assert transforms.rotate((0, 0, -1), transforms.quat_from_euler(yaw=quarter)) == pytest.approx((-1, 0, 0))


def test_a_zero_quaternion_is_no_turn():
    assert transforms.quat_normalized((0, 0, 0, 0)) == transforms.IDENTITY
    assert np.transpose(transforms.quat_normalized(np.zeros((4, 1)))).tolist() == [[0, 0, 0, 1]]


def test_keyframes_give_the_same_bits_on_every_machine():
    keys = [(0.1, 0.7, -0.2, 0.3), (-0.5, 0.1, 0.6, -0.4)]
    rotation = Channel(Scene().add(), "rotation", [0, 1], keys).at(0.3)
    assert rotation == (0.3205954543612624, 0.6698496916684683, -0.46626663218248393, 0.48074460259867474)
