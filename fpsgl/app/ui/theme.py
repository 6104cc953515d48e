"""The interface's colours, type and spacing. Sizes are in points."""

from functools import lru_cache
from typing import TypeAlias

from slimgui import imgui

from fpsgl.app.ui.text import showable
from fpsgl.files import ASSETS
from fpsgl.scene.values import Numbers

Color: TypeAlias = tuple[float, float, float, float]
Point: TypeAlias = tuple[float, float]

INK: Color = (0.055, 0.075, 0.11, 1.0)
PAPER: Color = (0.95, 0.96, 0.97, 1.0)
MUTED: Color = (0.66, 0.71, 0.78, 1.0)
AMBER: Color = (1.0, 0.74, 0.3, 1.0)
TEAL: Color = (0.36, 0.84, 0.78, 1.0)
BLUE: Color = (0.5, 0.7, 1.0, 1.0)
CORAL: Color = (1.0, 0.5, 0.44, 1.0)
STATE_COLORS = {"idle": MUTED, "walk": TEAL, "run": AMBER, "crouch": BLUE, "jump": CORAL, "fall": CORAL}

SMALL, BODY, LARGE = 13, 15, 22
MARGIN = 14
ROUNDING = 8


def faded(color: Color, opacity: float) -> Color:
    return *color[:3], color[3] * opacity


def opaque(color: Numbers) -> Color:
    return color[0], color[1], color[2], 1.0


@lru_cache(maxsize=256)
def packed(color: Color, opacity: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32(faded(color, opacity))


def text_size(text: str, size: float, wrap: float = -1) -> Point:
    imgui.push_font(None, size)
    extent = imgui.calc_text_size(showable(text), wrap_width=wrap)
    imgui.pop_font()
    return extent


def write(canvas: imgui.DrawList, at: Point, text: str, size: float, color: Color = PAPER, wrap: float = 0) -> None:
    """Draws text by its top left corner."""
    canvas.add_text(imgui.get_font(), size, (round(at[0]), round(at[1])), packed(color), showable(text), wrap)


def write_over_scene(
    canvas: imgui.DrawList, at: Point, text: str, size: float, color: Color, opacity: float = 1.0, wrap: float = 0
) -> None:
    """With a dark edge and a shadow, so that it can be read on any ground."""
    font, text, (x, y) = imgui.get_font(), showable(text), (round(at[0]), round(at[1]))
    drop = max(round(size / 16), 2)
    for across, down, strength in (-1, 0, 0.55), (1, 0, 0.55), (0, -1, 0.5), (0, 1, 0.6), (0, drop, 0.5):
        canvas.add_text(font, size, (x + across, y + down), packed(INK, strength * opacity), text, wrap)
    canvas.add_text(font, size, (x, y), packed(color, opacity), text, wrap)


def add_font(data: bytes) -> imgui.Font:
    """A user's, if given. The built-in one fills in the letters that it lacks."""
    built_in = (ASSETS / "fonts" / "labels.ttf").read_bytes()
    fonts, config = imgui.get_io().fonts, imgui.FontConfig()
    if data:
        fonts.add_font_from_memory_ttf(data, BODY, config)
        config.merge_mode = True
    return fonts.add_font_from_memory_ttf(built_in, BODY, config)


def apply() -> None:
    style = imgui.get_style()
    style.window_padding, style.frame_padding, style.item_spacing = (MARGIN, 12), (8, 4), (8, 5)
    style.window_rounding = style.popup_rounding = ROUNDING
    style.frame_rounding = style.grab_rounding = style.scrollbar_rounding = 4
    style.window_border_size, style.scrollbar_size, style.indent_spacing = 0, 9, 10
    colors = {
        PAPER: "TEXT",
        MUTED: "TEXT_DISABLED",
        AMBER: "CHECK_MARK INPUT_TEXT_CURSOR NAV_CURSOR",
        faded(AMBER, 0.3): "FRAME_BG_ACTIVE BUTTON_ACTIVE HEADER_ACTIVE TEXT_SELECTED_BG",
        faded(INK, 0.94): "WINDOW_BG",
        INK: "POPUP_BG",
        faded(INK, 0.0): "SCROLLBAR_BG",
        faded(PAPER, 0.07): "FRAME_BG CHECKBOX_SELECTED_BG HEADER",
        faded(PAPER, 0.13): "BUTTON BORDER SEPARATOR FRAME_BG_HOVERED HEADER_HOVERED",
        faded(PAPER, 0.24): "BUTTON_HOVERED SCROLLBAR_GRAB SCROLLBAR_GRAB_HOVERED SCROLLBAR_GRAB_ACTIVE",
    }
    for color, names in colors.items():
        for name in names.split():
            style.colors[imgui.Col[name]] = color
