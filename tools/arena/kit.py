"""The blaster in the player's hand, the pickups, and the barrel that explodes."""

from tools.arena import export as paint
from tools.playground.palette import Finish
from tools.playground.shapes import Shape, Span, box, extrude, lathe, placed, rod

BORE = 0.04  # the barrel's height over the origin, which is at the trigger


def side_view(outline: list[Span], half_width: float, finish: Finish, bevel: float = 0.005) -> Shape:
    """From an anticlockwise outline of (ahead, up), where ahead is -Z."""
    return placed(extrude(outline, (-half_width, half_width), finish, bevel), yaw=90)


def along_bore(profile: list[Span], finish: Finish) -> Shape:
    return placed(lathe(profile, finish, 14), (0, BORE, 0), tilt=-90)


def blaster() -> Shape:
    body = [(-0.1, 0.0), (0.17, -0.004), (0.2, 0.02), (0.2, 0.06), (0.16, 0.078), (-0.05, 0.078), (-0.11, 0.045)]
    shape = side_view(body, 0.031, paint.IVORY, 0.009)
    shape += side_view([(-0.118, -0.014), (0.3, -0.014), (0.33, 0.012), (-0.118, 0.03)], 0.023, paint.GRAPHITE)
    shape += side_view([(-0.06, 0.018), (0.12, 0.018), (0.14, 0.054), (-0.04, 0.054)], 0.034, paint.TEAL, 0.003)
    for ahead in -0.02, 0.015, 0.05, 0.085:
        cell = [(ahead, 0.027), (ahead + 0.018, 0.027), (ahead + 0.027, 0.045), (ahead + 0.009, 0.045)]
        shape += side_view(cell, 0.0355, paint.CYAN_LIGHT, 0)
    shape += side_view([(-0.05, 0.07), (0.17, 0.07), (0.15, 0.086), (-0.035, 0.086)], 0.012, paint.GRAPHITE, 0.003)
    for x in -0.011, 0.011:
        shape += box((x - 0.004, x + 0.004), (0.08, 0.102), (0.008, 0.024), paint.GRAPHITE, 0.002)
    shape += box((-0.0025, 0.0025), (0.085, 0.1), (-0.145, -0.135), paint.CYAN_LIGHT, 0)
    shape += along_bore([(0.017, 0.19), (0.017, 0.33)], paint.CYAN_LIGHT)
    for ahead in 0.212, 0.246, 0.28:
        coil = [(0.016, ahead), (0.027, ahead), (0.029, ahead + 0.007), (0.027, ahead + 0.014), (0.016, ahead + 0.014)]
        shape += along_bore(coil, paint.BRASS)
    shape += along_bore([(0, 0.315), (0.028, 0.315), (0.03, 0.35), (0.02, 0.385), (0, 0.385)], paint.STEEL)
    shape += side_view([(-0.115, -0.13), (-0.06, -0.13), (-0.02, 0), (-0.08, 0)], 0.018, paint.GRAPHITE)
    return shape + side_view([(0.05, -0.075), (0.105, -0.07), (0.115, 0), (0.05, 0)], 0.017, paint.STEEL)


def hands() -> Shape:
    """The right one on the grip, and the left one under the barrel."""
    shape = rod(
        [(0.012, -0.05, 0.04), (0.016, -0.06, 0.08), (0.03, -0.085, 0.15)], (0.034, 0.046, 0.033), paint.GLOVE, 12
    )
    thumb = [(0.0, -0.04, 0.1), (-0.03, -0.026, 0.065), (-0.03, -0.02, 0.02), (-0.028, -0.02, 0.012)]
    shape += rod(thumb, (0.018, 0.016, 0.012, 0.006), paint.GLOVE, 10)
    shape += rod([(0.03, -0.085, 0.14), (0.04, -0.1, 0.18)], 0.044, paint.CUFF, 14)
    shape += rod([(0.04, -0.1, 0.18), (0.13, -0.22, 0.45)], (0.048, 0.062), paint.SLEEVE, 14)
    palm = [(0.005, -0.026, -0.225), (-0.012, -0.036, -0.19), (-0.052, -0.07, -0.135)]
    shape += rod(palm, (0.022, 0.038, 0.029), paint.GLOVE, 12)
    thumb = [(-0.034, -0.042, -0.165), (-0.04, -0.012, -0.19), (-0.034, 0.004, -0.225), (-0.032, 0.005, -0.233)]
    shape += rod(thumb, (0.018, 0.014, 0.011, 0.005), paint.GLOVE, 10)
    shape += rod([(-0.05, -0.068, -0.138), (-0.068, -0.088, -0.112)], 0.038, paint.CUFF, 14)
    return shape + rod([(-0.068, -0.088, -0.112), (-0.25, -0.3, 0.15)], (0.042, 0.062), paint.SLEEVE, 14)


def ammunition() -> Shape:
    cell = lathe([(0, -0.2), (0.075, -0.2), (0.075, -0.11), (0.055, -0.11)], paint.GRAPHITE)
    cell += lathe([(0.055, -0.11), (0.055, 0.11)], paint.CYAN_LIGHT)
    cell += lathe([(0.055, 0.11), (0.075, 0.11), (0.075, 0.17), (0.03, 0.21), (0, 0.21)], paint.BRASS)
    return [face for x in (-0.16, 0, 0.16) for face in placed(cell, (x, 0, 0))]


def first_aid() -> Shape:
    shape = box((-0.24, 0.24), (-0.19, 0.19), (-0.09, 0.09), paint.IVORY, 0.03, 0.03)
    shape += box((-0.13, 0.13), (-0.04, 0.04), (-0.1, 0.1), paint.GREEN_LIGHT, 0)
    shape += box((-0.04, 0.04), (-0.13, 0.13), (-0.1, 0.1), paint.GREEN_LIGHT, 0)
    return shape + box((-0.09, 0.09), (0.19, 0.23), (-0.02, 0.02), paint.GRAPHITE, 0.01)


def barrel() -> Shape:
    shape = lathe([(0.33, 0.06), (0.37, 0.3), (0.37, 0.7), (0.33, 0.94)], paint.RED, 16)
    shape += lathe([(0.376, 0.46), (0.376, 0.54)], paint.EMBERS, 16)
    for low, radius in (0, 0.35), (0.27, 0.385), (0.67, 0.385), (0.94, 0.35):
        shape += lathe([(0, low), (radius, low), (radius, low + 0.06), (0, low + 0.06)], paint.GRAPHITE, 16)
    return shape


def models() -> dict[str, bytes]:
    made = {}
    for name, shape in (
        ("blaster", blaster() + hands()),
        ("ammo", ammunition()),
        ("health", first_aid()),
        ("barrel", barrel()),
    ):
        glb = paint.Writer()
        glb.shape(name.title(), shape)
        if name == "blaster":
            glb.node("Muzzle", translation=(0, BORE, -0.42))
        made[f"{name}.glb"] = glb.to_bytes()
    return made
