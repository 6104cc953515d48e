"""From the window, keyboard, mouse and gamepad to a player's `Input`."""
