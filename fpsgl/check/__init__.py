"""`fpsgl check`: what the player can reach in a level, what stops it, and where it is trapped or falls out."""
