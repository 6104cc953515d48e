"""Bindings: what is held and pressed, as actions, as turns of the view and as each tick's `Input`."""

from fpsgl.app.devices.events import Button
from fpsgl.control import Input, Settings
from fpsgl.control.settings.names import ACTIONS

# `Input` has fields for these; every other gait with a binding goes in `Input.held`.
BUILT_IN_GAITS = ("run", "crouch")


class ActionMap:
    def __init__(self, settings: Settings) -> None:
        self.down: set[str] = set()  # buttons
        self._pressed: set[str] = set()  # actions since the last tick, so that a tap between two is not lost
        self._toggled: set[str] = set()
        self._was_jumping = False
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self.options = settings.controls
        self._buttons = {
            action: {*settings.keys.get(action, ()), *(f"pad_{name}" for name in settings.buttons.get(action, ()))}
            for action in (*settings.keys, *settings.buttons)
        }
        self._own_gaits = [name for name in settings.gaits if name in self._buttons and name not in BUILT_IN_GAITS]
        self._own_actions = self._buttons.keys() - {*ACTIONS, *settings.gaits}
        self._toggled &= set(self.options.toggle)

    def actions_of(self, name: str) -> list[str]:
        return [action for action, names in self._buttons.items() if name in names]

    def feed(self, button: Button) -> None:
        if not button.down:
            self.down.discard(button.name)
            return
        self.down.add(button.name)
        actions = set(self.actions_of(button.name))
        self._pressed |= actions
        self._toggled ^= actions.intersection(self.options.toggle)

    def turn(self, travel: tuple[float, float], stick: tuple[float, float], seconds: float) -> tuple[float, float]:
        """Degrees right and up. The mouse gives a distance, and the stick a rate."""
        options = self.options
        right = travel[0] * options.mouse_sensitivity_x + stick[0] * options.stick_sensitivity_x * seconds
        up = -travel[1] * options.mouse_sensitivity_y + stick[1] * options.stick_sensitivity_y * seconds
        return -right if options.invert_x else right, -up if options.invert_y else up

    def take_input(self, stick: tuple[float, float], flying: bool) -> Input:
        down = {action for action, names in self._buttons.items() if names & self.down}
        held = self._pressed | down

        def axis(positive: str, negative: str) -> int:
            return (positive in held) - (negative in held)

        if flying:
            self._toggled.discard("crouch")  # its key means "down" here
        wanted = held.difference(self.options.toggle) | self._toggled
        result = Input(
            move=(axis("right", "left") + stick[0], axis("forward", "back") + stick[1]),
            run="run" in wanted,
            jump="jump" in self._pressed and not flying,
            crouch="crouch" in wanted and not flying,
            held=tuple(name for name in self._own_gaits if name in wanted),
            rise=axis("jump", "crouch"),
            jump_released=(self._was_jumping or "jump" in held) and "jump" not in down,
            actions=frozenset(self._own_actions & wanted) or (),
        )
        self._was_jumping = "jump" in down
        self._pressed.clear()
        return result
