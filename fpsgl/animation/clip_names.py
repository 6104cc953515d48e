"""Which clip plays which role, judged by the names that animators and asset packs usually give them."""

import difflib
import re
from collections.abc import Mapping, Sequence

from fpsgl.scene import Clip

# The words that a name needs for each role, best first.
PATTERNS = {
    "idle": ("idle", "stand", "survey", "breath", "wait", "static"),
    "walk": ("walk",),
    "jog": ("jog",),
    "run": ("run",),
    "sprint": ("sprint", "fast run"),
    "crouch_idle": ("crouch idle", "sneak idle", "crouch"),
    "crouch_walk": ("crouch walk", "crouch forward", "sneak walk", "crouch sneak", "crouch run", "sneak"),
    "low_idle": ("crouch low idle", "crawl idle"),
    "low_walk": ("crouch low walk", "crawl forward", "crawl walk", "crawl"),
    "jump": ("jump start", "jump up", "jump", "jump run", "jump walk"),
    "fall": ("fall idle", "fall", "jump fall", "jump loop", "jump idle", "jump air", "air"),
    "land": ("land", "jump land", "fall land", "jump end", "jump to idle", "fall to land"),
    "climb": ("climb ladder", "climb ladder up", "climb", "climb up", "ladder"),
    "tread": ("swim idle", "tread", "float"),
    "swim": ("swim",),
    "mantle": ("mantle", "climb ledge", "climb ledge up"),
}
SYNONYMS = {"fwd": "forward", "move": "forward", "gallop": "run", "trot": "jog", "duck": "crouch", "prone": "crawl"}
# A name with one of these, beyond its pattern's, is some other move: "Walk_Back" and "Sit_Idle" are not wanted.
TELLING_WORDS = {
    *("idle", "walk", "jog", "run", "sprint", "crouch", "sneak", "crawl", "jump", "fall", "land"),
    *("to", "start", "stop", "end", "enter", "exit", "pose"),
    *("up", "down", "back", "backward", "bwd", "left", "right", "l", "r", "strafe", "side", "turn"),
    *("sit", "lie", "swim", "climb", "slide", "roll", "attack", "hit", "death", "die", "dead"),
    *("tread", "ledge", "edge", "wall", "top"),
}
PLAIN_WORDS = {"loop", "cycle", "forward", "in", "place", "standard", "normal"}  # any other word counts against a name
EXPORTERS_WORDS = {
    *("mixamo", "com", "layer", "base", "take", "armature", "action", "anim", "animation", "clip", "motion"),
    *("nla", "baked", "scene", "default", "unnamed", "untitled", "unreal", "skeleton", "metarig", "root"),
}
# Mapping a role silences the roles that would otherwise play in its stead.
RIVALS = {"run": ("jog", "sprint"), "crouch_idle": ("low_idle",), "crouch_walk": ("low_idle", "low_walk")}
_KNOWN_WORDS = TELLING_WORDS.union(SYNONYMS, *(pattern.split() for each in PATTERNS.values() for pattern in each))


def match_clips(clips: Sequence[Clip], mapped: Mapping[str, str]) -> dict[str, Clip]:
    """The clip for each role that has one. A mapped name that the file lacks raises ValueError."""
    silenced = {rival for role in mapped for rival in RIVALS.get(role, ())}
    words = [_words(clip.name) for clip in clips]
    matches = {role: find_clip(clips, name, f"animation.clips.{role}") for role, name in mapped.items()}
    for role, patterns in PATTERNS.items():
        candidates = [
            (rank, len(extra - PLAIN_WORDS), index)
            for rank, needed in enumerate(set(pattern.split()) for pattern in patterns)
            for index, found in enumerate(words)
            if needed <= found and not (extra := found - needed) & TELLING_WORDS
        ]
        if candidates and role not in silenced:
            matches.setdefault(role, clips[min(candidates)[2]])
    if matches.get("crouch_idle") is matches.get("crouch_walk") and "crouch_idle" not in mapped:
        matches.pop("crouch_idle", None)  # "Crouch_Fwd" has the word "crouch" too
    return matches


def is_meaningless(name: str) -> bool:
    """Whether it is only what an exporter calls any clip: "Armature|mixamo.com|Layer0", "Take 001" or none at all."""
    return _words(name.rpartition("|")[2]) <= EXPORTERS_WORDS


def _words(name: str) -> set[str]:
    """Those of "Armature|Crouched_WalkingFwd.001" are armature, crouch, walk and forward."""
    words = set()
    for word in map(str.lower, re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)):
        bare = re.sub(r"(ing|ed|s)$", "", word)
        stem = next((stem for stem in (word, bare, bare + "e", bare[:-1]) if stem in _KNOWN_WORDS), word)
        words.add(SYNONYMS.get(stem, stem))
    return words


def find_clip(clips: Sequence[Clip], name: str, asker: str = "the clip") -> Clip:
    """Letter case, and Blender's "Armature|" before a name, may be left out."""
    exact = [clip for clip in clips if clip.name == name]
    if found := exact or [clip for clip in clips if f"|{name}|".casefold() in f"|{clip.name}|".casefold()]:
        return found[0]

    def likeness(other: str) -> tuple[bool, float]:
        """The name "Chop" is nearer to "1H_Melee_Attack_Chop" than to "Cheer"."""
        ours, theirs = name.casefold(), other.casefold()
        return ours in theirs, difflib.SequenceMatcher(None, ours, theirs).ratio()

    nearest = sorted(dict.fromkeys(clip.name for clip in clips), key=likeness, reverse=True)[:8]
    hint = "the nearest are " + ", ".join(map(repr, nearest)) if nearest else "it has no clips"
    raise ValueError(f"{asker} is {name!r}, but no clip has that name; {hint}")
