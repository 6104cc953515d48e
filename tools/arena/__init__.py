"""The models and sounds of examples/arena.py: a fort's court at sundown, its robots, and the player's kit."""
