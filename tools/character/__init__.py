"""Makes assets/character.glb: `python -m tools.character`."""
