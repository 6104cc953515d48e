"""The built-in playground: a whitewashed island with one of everything that a player can do.

Metres, with X east, Y up and Z south. Bearings are degrees about +Y: 0 is south and 90 east.
"""
