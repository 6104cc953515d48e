"""What the core does in place of a software rasteriser, whose shaders are several times slower at it."""
