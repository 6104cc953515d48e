"""The tuning panel: presets, live plots, every setting, and saving."""

import os
from collections.abc import Callable
from pathlib import Path

from slimgui import imgui

from fpsgl.app.ui.fields import draw_fields
from fpsgl.app.ui.plots import Plots
from fpsgl.app.ui.text import showable
from fpsgl.app.ui.theme import AMBER, CORAL, LARGE, MARGIN, TEAL, Color
from fpsgl.control import PRESETS, Player, Settings, load_settings, save_settings

WIDTH = 330
SHORTEST_FOR_PINNED_PLOTS = 480  # points; in a shorter window they scroll with the settings
# A preset is a way of moving. Switching it leaves the user's bindings and sounds alone.
PERSONAL = ("keys.", "buttons.", "audio.", "controls.invert", "controls.lock_cursor", "camera.reduce_motion")
OWN_TABLES = ("audio.surfaces.", "animation.clips.")


def with_preset(settings: Settings, name: str) -> Settings:
    preset = load_settings(name)
    personal = {field.key for field in preset.fields() if field.key.startswith(PERSONAL)}
    kept = (field for field in settings.fields() if field.key in personal or field.key.startswith(OWN_TABLES))
    return preset.replace({field.key: field.value for field in kept})


class Panel:
    def __init__(self, path: Path = Path("settings.toml")) -> None:
        self._name = str(path)
        self._search = ""
        self._asking = False
        self._outcome: tuple[Color, str] | None = None
        self._plots = Plots()
        self.sample = self._plots.sample

    def draw(self, player: Player, adapt: Callable[[Settings], Settings], on_save: Callable[[Path], None]) -> float:
        """Returns the width that it takes. `adapt` fits a fresh preset to the character."""
        width, height = imgui.get_io().display_size
        imgui.set_next_window_pos((width - MARGIN, MARGIN), pivot=(1, 0))
        imgui.set_next_window_size((min(WIDTH, width - 2 * MARGIN), height - 2 * MARGIN))
        flags = imgui.WindowFlags
        imgui.begin("Tuning", flags=flags.NO_DECORATION | flags.NO_MOVE | flags.NO_NAV | flags.NO_SCROLL_WITH_MOUSE)
        self._draw_heading(player, adapt)
        self._draw_saving(player.settings, on_save)
        pinned = height >= SHORTEST_FOR_PINNED_PLOTS
        if pinned:
            self._plots.draw()
        imgui.set_next_item_width(-1)
        _, self._search = imgui.input_text_with_hint("##search", "Find a setting", self._search)
        imgui.begin_child("settings", window_flags=flags.NO_NAV)
        if not pinned and not self._search:
            self._plots.draw()
        if changes := draw_fields(player.settings, self._search):
            try:
                player.settings, self._outcome = player.settings.replace(changes), None
            except ValueError as error:
                imgui.set_tooltip(str(error))
        imgui.end_child()
        imgui.end()
        return WIDTH + MARGIN

    def _draw_heading(self, player: Player, adapt: Callable[[Settings], Settings]) -> None:
        top = imgui.get_cursor_pos_y()
        imgui.push_font(None, LARGE)
        imgui.text("Tuning")
        imgui.pop_font()
        imgui.set_cursor_pos((imgui.get_window_width() / 2, top))
        imgui.set_next_item_width(-1)
        if imgui.begin_combo("##preset", player.settings.preset):
            for name in PRESETS:
                if imgui.selectable(name, name == player.settings.preset)[0]:
                    player.settings = adapt(with_preset(player.settings, name))
                    self._outcome = None
            imgui.end_combo()

    def _draw_saving(self, settings: Settings, on_save: Callable[[Path], None]) -> None:
        button = (70, 0)
        imgui.set_next_item_width(-button[0] - imgui.get_style().item_spacing[0])
        edited, name = imgui.input_text("##file", showable(self._name))
        if edited:
            self._name, self._asking = name, False
        imgui.same_line()
        if imgui.button("Save", (-1, 0)):
            self._save(settings, on_save, overwrite=False)
        if self._asking:
            _wrapped(AMBER, f"{self._name} exists. Replace it?")
            if imgui.button("Replace", button):
                self._save(settings, on_save, overwrite=True)
            imgui.same_line()
            self._asking &= not imgui.button("Keep it", button)
        elif self._outcome:
            _wrapped(*self._outcome)

    def _save(self, settings: Settings, on_save: Callable[[Path], None], overwrite: bool) -> None:
        self._asking, self._outcome = False, None
        if not self._name.lower().endswith(".toml"):
            self._name += ".toml"
        path = Path(os.path.expanduser(self._name))  # noqa: PTH111 (Path's own raises on "~name")
        try:
            save_settings(settings, path, overwrite)
        except FileExistsError:
            self._asking = True
        except OSError as error:
            self._outcome = CORAL, f"Cannot save {self._name}: {error.strerror}"
        else:
            on_save(path)
            self._outcome = TEAL, f"Saved. Play with --settings {self._name}"


def _wrapped(color: Color, text: str) -> None:
    imgui.push_text_wrap_pos()
    imgui.text_colored(color, showable(text))
    imgui.pop_text_wrap_pos()
