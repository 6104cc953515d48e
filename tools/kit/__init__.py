"""Makes assets/kit/: the models, icons and sounds that the platformer and the tutorial build their levels from."""
