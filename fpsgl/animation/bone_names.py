"""Which part of a humanoid a bone is, by the names of Mixamo, VRM, Rigify, Unreal, Biped, KayKit and their like."""

import re

# Each part's spellings, best first. Mixamo's "Leg" is the shin, where another rig's is the thigh.
SPELLINGS = {
    "upper_leg": ("upperleg", "upleg", "thigh", "legupper", "leg"),
    "lower_leg": ("lowerleg", "shin", "calf", "leglower", "knee", "leg"),
    "foot": ("foot", "ankle"),
    "upper_arm": ("upperarm", "uparm", "armupper", "arm", "shldr"),
    "lower_arm": ("lowerarm", "forearm", "armlower", "elbow"),
    "hand": ("wrist", "hand"),
}
SIDES = {"l": "left", "left": "left", "r": "right", "right": "right"}
PREFIXES = {
    "mixamorig",
    "def",
    "j",
    "bip",
    "c",
    "cc",
    "base",
    "b",
    "bone",
    "joint",
    "jnt",
    "skeleton",
    "valve",
    "biped",
}


def split_name(name: str) -> tuple[str, str]:
    """Its side, or "", and what is left: "mixamorig:LeftUpLeg" and "up_leg.L" both give ("left", "upleg")."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.split(r"[:|]", name)[-1])]
    side = next((SIDES[word] for word in words if word in SIDES), "")
    return side, "".join(word for word in words if word not in SIDES and word not in PREFIXES)


def bare_name(name: str) -> str:
    """Without the prefix that differs between two exports of one rig, as in "mixamorig1:Hips"."""
    return re.sub(r"^mixamorig\d*_?", "", re.split(r"[:|]", name)[-1].casefold())
