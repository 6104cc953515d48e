"""Dear ImGui on moderngl: device events in, triangles out."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import moderngl
from slimgui import imgui

from fpsgl.app.devices.events import MOUSE_BUTTONS, Button, DeviceEvent, MouseMotion, Text, Wheel
from fpsgl.app.devices.keyboard import printed_name
from fpsgl.app.ui import theme
from fpsgl.render.interrupts import signals_deferred
from fpsgl.scene.values import Array

SMALLEST_LAYOUT = (720, 405)  # points; a smaller window shrinks the interface
LARGEST_LAYOUT_HEIGHT = 860  # and a taller one enlarges it
SMALLEST_LEGIBLE_SCALE = 0.75

# The keys that editing a number or a file's name needs. Shortcuts go by the letter on the key, not by its place.
EDITING_KEYS = {
    **{name: imgui.Key[f"KEY_{name.upper()}"] for name in (*"acvxyz", "backspace", "delete", "enter", "home", "end")},
    **{name: imgui.Key[f"KEY_{name.upper()}_ARROW"] for name in ("left", "right")},
    **dict.fromkeys(("left_control", "right_control"), imgui.Key.MOD_CTRL),
    **dict.fromkeys(("left_shift", "right_shift"), imgui.Key.MOD_SHIFT),
    **dict.fromkeys(("left_alt", "right_alt"), imgui.Key.MOD_ALT),
    **dict.fromkeys(("left_super", "right_super"), imgui.Key.MOD_SUPER),
    "escape": imgui.Key.KEY_ESCAPE,
    "kp_enter": imgui.Key.KEY_KEYPAD_ENTER,
}


def pixels_per_point(size: tuple[int, int], density: float) -> float:
    """Follows the desktop's scale and the window's size, in quarter steps so that a resize reuses its glyphs."""
    wanted = max(density, size[1] / LARGEST_LAYOUT_HEIGHT)
    room = min(size[0] / SMALLEST_LAYOUT[0], size[1] / SMALLEST_LAYOUT[1])
    return max(int(min(wanted, room) * 4) / 4, SMALLEST_LEGIBLE_SCALE)


class ImGuiBackend:
    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._imgui = imgui.create_context()
        self._io = imgui.get_io()
        self._io.ini_filename = None
        self._io.backend_flags |= imgui.BackendFlags.RENDERER_HAS_TEXTURES
        self._io.config_drag_click_to_input_text = True
        self._io.config_mac_osx_behaviors = sys.platform == "darwin"  # Cmd for shortcuts, and Option for words
        theme.apply()
        self._fonts = {b"": theme.add_font(b"")}
        sources = files("fpsgl.shaders") / "ui"
        vertex, fragment = ((sources / f"imgui.{stage}.glsl").read_text() for stage in ("vert", "frag"))
        with signals_deferred():
            self._program = ctx.program(vertex, fragment)
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "in_position", "in_uv", "in_color")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._textures: dict[int, moderngl.Texture] = {}
        self._images: dict[int, tuple[Array, moderngl.Texture]] = {}  # by the id of their pixels
        self._images_shown: set[int] = set()
        self._scale = 1.0

    @property
    def has_mouse(self) -> bool:
        return self._io.want_capture_mouse

    @property
    def has_keyboard(self) -> bool:
        return self._io.want_text_input

    def feed(self, event: DeviceEvent) -> None:
        match event:
            case Button(name, down) if name in MOUSE_BUTTONS:
                self._io.add_mouse_button_event(MOUSE_BUTTONS.index(name), down)
            case Button(name, down) if key := EDITING_KEYS.get(printed_name(name)):
                self._io.add_key_event(key, down)
            case MouseMotion((x, y)):
                self._io.add_mouse_pos_event(x / self._scale, y / self._scale)
            case Wheel(notches):
                self._io.add_mouse_wheel_event(0, notches)
            case Text(codepoint) if self.has_keyboard:
                self._io.add_input_character(codepoint)

    def texture(self, pixels: Array) -> int:
        """Of RGBA pixels, for this frame's draw lists. It is kept for as long as every frame asks for it."""
        if id(pixels) not in self._images:
            texture = self._ctx.texture((pixels.shape[1], pixels.shape[0]), 4, _with_edges_bled(pixels).tobytes())
            texture.repeat_x = texture.repeat_y = False
            texture.build_mipmaps()
            self._images[id(pixels)], self._textures[texture.glo] = (pixels, texture), texture
        self._images_shown.add(id(pixels))
        return self._images[id(pixels)][1].glo

    @contextmanager
    def frame(self, size: tuple[int, int], density: float, seconds: float, font: bytes = b"") -> Iterator[None]:
        """What the block lays out is drawn over the bound framebuffer as it ends."""
        self._scale = scale = pixels_per_point(size, density)
        self._io.display_size = size[0] / scale, size[1] / scale
        self._io.display_framebuffer_scale = scale, scale
        self._io.delta_time = max(seconds, 1e-6)
        if font not in self._fonts:
            self._fonts[font] = theme.add_font(font)
        imgui.new_frame()  # type: ignore[no-untyped-call]
        imgui.push_font(self._fonts[font], theme.BODY)
        yield
        imgui.pop_font()
        imgui.render()
        self._draw(imgui.get_draw_data(), size)
        for unused in self._images.keys() - self._images_shown:
            self._textures.pop(self._images.pop(unused)[1].glo).release()
        self._images_shown.clear()

    def close(self) -> None:
        """Its GL objects go with the window."""
        imgui.destroy_context(self._imgui)

    def _draw(self, data: imgui.DrawData, size: tuple[int, int]) -> None:
        for texture in data.textures or ():
            self._serve(texture)
        ctx, target = self._ctx, self._ctx.fbo
        ctx.enable_only(moderngl.BLEND)
        ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ONE, moderngl.ONE  # type: ignore[assignment]
        ctx.clear_samplers(0, 1)
        self._program["display_size"] = self._io.display_size
        for layer in data.commands_lists:
            _fill(self._vertices, layer.vtx_buffer_data, layer.vtx_buffer_size * imgui.VERTEX_SIZE)
            _fill(self._indices, layer.idx_buffer_data, layer.idx_buffer_size * imgui.INDEX_SIZE)
            for command in layer.commands:
                left, top, right, bottom = (round(edge * self._scale) for edge in command.clip_rect)
                target.scissor = left, size[1] - bottom, max(right - left, 0), max(bottom - top, 0)
                self._textures[command.tex_ref.get_tex_id()].use(0)
                self._array.render(moderngl.TRIANGLES, vertices=command.elem_count, first=command.idx_offset)
        target.scissor = 0, 0, *size
        ctx.enable_only(moderngl.NOTHING)

    def _serve(self, request: imgui.TextureData) -> None:
        """ImGui draws glyphs into its atlas as they are first needed, and replaces the atlas when it is full."""
        if request.status == imgui.TextureStatus.WANT_CREATE:
            texture = self._ctx.texture((request.width, request.height), 4)
            self._textures[texture.glo] = texture
            request.set_tex_id(texture.glo)
        if request.status in (imgui.TextureStatus.WANT_CREATE, imgui.TextureStatus.WANT_UPDATES):
            self._textures[request.get_tex_id()].write(request.get_pixels())
            request.set_status(imgui.TextureStatus.OK)
        elif request.status == imgui.TextureStatus.WANT_DESTROY and request.unused_frames > 0:
            self._textures.pop(request.get_tex_id()).release()
            request.set_tex_id(0)
            request.set_status(imgui.TextureStatus.DESTROYED)


def _with_edges_bled(pixels: Array) -> Array:
    """Filtering mixes in the colour of clear pixels, often black. Give them the mean of the others."""
    clear = pixels[..., 3] == 0
    if clear.all() or not clear.any():
        return pixels
    bled = pixels.copy()
    bled[clear, :3] = pixels[~clear, :3].mean(axis=0)
    return bled


def _fill(buffer: moderngl.Buffer, address: int, size: int) -> None:
    buffer.orphan(max(size, 1))
    buffer.write(ctypes.string_at(address, size))
