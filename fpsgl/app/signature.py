"""The names by which the profiler imports `checksums`."""

from fpsgl.app import checksums

signed_picture, signed_svg = checksums.picture_with_checksum, checksums.svg_with_checksum
