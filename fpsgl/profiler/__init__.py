"""`fpsgl profile`: what moves cost in a level, where, and why."""
