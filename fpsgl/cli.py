"""The `fpsgl` command. Each command imports what it needs only when it runs, so that `--help` is quick."""

import argparse
import difflib
import logging
import math
import os
import re
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NoReturn

from fpsgl.app.errors import DisplayError, UsageError
from fpsgl.errors import LoadError

MISTAKE, DEPARTED, FAILED, INTERRUPTED = 2, 1, 1, 130  # exit statuses
LARGEST_SIDE = 8192  # pixels
FARTHEST = 1e7  # metres
POINT_OPTIONS = "--spawn", "--eye", "--target", "--at"
log = logging.getLogger("fpsgl")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(MISTAKE, f"{self.prog}: {message} (see {self.prog} --help)\n")


def size(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX\u00d7,]\s*(\d{1,9})\s*", text)
    if not match or not all(1 <= int(side) <= LARGEST_SIDE for side in match.groups()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size like 1280x720, with sides of 1 to {LARGEST_SIDE}")
    return int(match[1]), int(match[2])


def between(low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        try:
            value = float(text.rstrip(","))  # as pasted from "1, 2, 3"
        except ValueError:
            value = math.nan
        if not low <= value <= high:
            raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a number from {low:g} to {high:g}")
        return value

    return number


def add_point(parser: argparse.ArgumentParser, name: str, help: str) -> None:
    parser.add_argument(name, nargs=3, type=between(-FARTHEST, FARTHEST), metavar=("X", "Y", "Z"), help=help)


def add_root(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--root", type=Path, metavar="FOLDER", help="a further folder that models may read files from")


def add_level(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("level", nargs="?", type=Path, metavar="LEVEL", help="a .glb, .gltf or .obj file (default: the playground)")
    add("--scale", type=between(1e-6, 1e6), default=1.0, metavar="S", help="metres to one of the file's units")
    add("--up", type=str.lower, choices=("y", "z"), default="y", help="the file's up axis (default: y)")
    add("--settings", default="default", metavar="NAME_OR_FILE", help="a preset or a TOML file: see `fpsgl settings`")
    add_root(parser)


def add_picture(parser: argparse.ArgumentParser, default_size: str, character: bool = True) -> None:
    add = parser.add_argument
    add("--size", type=size, default=default_size, metavar="WxH", help=f"in pixels (default: {default_size})")
    add("--quality", type=str.lower, choices=("low", "medium", "high"), help="of shadows and edges")
    add("--grid", action=argparse.BooleanOptionalAction, help="rule a metre grid (default: on grey-box levels only)")
    if character:
        add("--character", type=Path, metavar="FILE", help="a rigged glTF file, to be the player's body")


def add_run(parser: argparse.ArgumentParser) -> None:
    add_picture(parser, "1280x720")
    parser.add_argument("--mute", action="store_true", help="play no sound")
    parser.add_argument("--trace", type=Path, metavar="FILE", help="write the player's state as CSV, a row a tick")


def play(args: argparse.Namespace) -> None:
    from fpsgl.app import play

    play(**vars(args))


def shot(args: argparse.Namespace) -> None:
    from fpsgl.app.pictures import save_shot
    from fpsgl.app.simulation import LevelFile
    from fpsgl.control import load_settings

    level, settings = LevelFile(args.level, args.scale, args.up, args.root, args.grid), load_settings(args.settings)
    save_shot(args.output, level, settings, args.size, args.quality or "high", args.eye, args.target, args.character)
    log.info("saved %s", args.output)


def tour(args: argparse.Namespace) -> None:
    from fpsgl.app.pictures import save_tour

    save_tour(args.output, args.size, args.fps, args.quality, args.grid)
    log.info("saved %s", args.output)


def replay(args: argparse.Namespace) -> int:
    from fpsgl.app.replay import ReplaySession

    session = ReplaySession(args.file, args.level, args.trace, args.root, args.grid)
    if args.headless:
        for _ in session.ticks():
            pass
    else:
        from fpsgl.app.viewer import view

        view(session, args.size, args.quality, args.character, args.mute)
    log.info("%s", session.verdict)
    return 0 if session.faithful else DEPARTED


def settings(args: argparse.Namespace) -> None:
    from fpsgl.control import load_settings
    from fpsgl.control.settings.files import settings_bytes

    sys.stdout.buffer.write(settings_bytes(load_settings(args.preset)))  # TOML is UTF-8 in every locale
    sys.stdout.flush()


def check(args: argparse.Namespace) -> int:
    from fpsgl.app.simulation import LevelFile
    from fpsgl.check.command import check_level
    from fpsgl.control import load_settings

    level, settings = LevelFile(args.level, args.scale, args.up, args.root), load_settings(args.settings)
    options = {"spawn": args.spawn, "least_area": args.min_area, "allowed": args.allow}
    return 0 if check_level(level, settings, as_json=args.json, map_path=args.map, **options) else FAILED


def profile(args: argparse.Namespace) -> None:
    from fpsgl.app.simulation import LevelFile
    from fpsgl.control import load_settings
    from fpsgl.profiler.command import profile_level

    level, settings = LevelFile(args.level, args.scale, args.up, args.root), load_settings(args.settings)
    outputs = {"as_json": args.json, "heatmap": args.heatmap, "flame": args.flame}
    route = {"moves": args.moves and int(args.moves), "seed": args.seed, "at": args.at, "recording": args.recording}
    if args.recording and (args.at or args.moves or (args.scale, args.up, args.settings) != (1, "y", "default")):
        raise UsageError("a recording is the whole route, with its own scale, up axis and settings")
    profile_level(level, settings, top=int(args.top), **route, **outputs)


def add_commands(main: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    listing = main.add_subparsers(title="commands", metavar="COMMAND")

    def command(run: Callable[[argparse.Namespace], int | None], about: str) -> argparse.ArgumentParser:
        parser = listing.add_parser(run.__name__, help=about, description=f"{about[0].upper()}{about[1:]}.")
        parser.allow_abbrev = False
        parser.set_defaults(run=run)
        return parser

    parser = command(play, "walk a level in a window (the default command)")
    add_level(parser)
    add_point(parser, "--spawn", "where the feet start (default: a node named spawn, or an open floor)")
    add_run(parser)
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a new recording, for `fpsgl replay`")

    parser = command(shot, "draw one frame to a file, with no display")
    add_level(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .png, .jpg or .webp file")
    add_point(parser, "--eye", "where the camera stands (default: at the spawn, or where all of a model is in view)")
    add_point(parser, "--target", "what it looks at (default: ahead; with --eye, the spawn or the model's middle)")
    add_picture(parser, "1280x720")

    parser = command(tour, "film a walk through the playground, with no display")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .webp file")
    add_picture(parser, "640x360", character=False)
    parser.add_argument("--fps", type=between(0.1, 60), default=20, help="frames a second (default: 20)")

    parser = command(replay, "play a recording again")
    parser.add_argument("file", type=Path, metavar="FILE", help="a recording made by `fpsgl play --record`")
    parser.add_argument("--headless", action="store_true", help="open no window, and run as fast as possible")
    parser.add_argument("--level", type=Path, help="where the recording's level is now, if it has moved")
    add_root(parser)
    add_run(parser)
    parser.epilog = f"The exit status is {DEPARTED} if the run departs from the recorded positions."

    parser = command(settings, "print a complete, commented settings file")
    help = "default, classic, shooter, adventure or orbit; or a settings file, to see it filled in"
    parser.add_argument("preset", nargs="?", default="default", metavar="PRESET", help=help)

    parser = command(check, "find what the player cannot reach, pits and places to fall out, with no display")
    add_level(parser)
    add_point(parser, "--spawn", "where the feet start (default: a node named spawn, or an open floor)")
    add = parser.add_argument
    add("-o", "--map", type=Path, metavar="FILE.png", help="save a map of what the player can reach, storey by storey")
    add("--json", action="store_true", help="print the findings as JSON")
    add("--min-area", type=between(0, 1e12), default=1.0, metavar="M2", help="of an area worth reporting (default: 1)")
    kinds, help = ("unreachable", "detour", "pit", "fall"), "a kind of finding that is no failure; may be repeated"
    add("--allow", action="append", default=[], type=str.lower, choices=kinds, help=help)
    parser.epilog = f"The exit status is {FAILED} if anything is found that is not allowed."

    parser = command(profile, "profile the compiled core on a level, with no display")
    add_level(parser)
    add = parser.add_argument
    add("--moves", type=between(1, 1e7), metavar="N", help="length of the route (default: 200000, or 10000 with --at)")
    add("--seed", type=int, default=0, help="of the route (default: 0)")
    add_point(parser, "--at", "walk only round this point")
    add("--recording", type=Path, metavar="FILE", help="follow this recording; LEVEL is needed only if it has moved")
    add("--top", type=between(0, 1000), default=5, metavar="N", help="how many costly spots to list (default: 5)")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--heatmap", type=Path, metavar="FILE.png", help="save a plan of the level, coloured by the cost of a move")
    add("--flame", type=Path, metavar="FILE.svg", help="save a native flame graph; needs py-spy")
    return listing.choices


def parse(words: list[str]) -> argparse.Namespace:
    parser = Parser(prog="fpsgl", description="Walk any glTF or OBJ level, in first or third person.")
    parser.allow_abbrev = False
    parser.epilog = "`fpsgl` alone opens the playground, and `fpsgl castle.glb` your own level."
    parser.add_argument("--version", action="version", version=f"fpsgl {version('fpsgl')}")
    commands, first = add_commands(parser), words[0] if words else ""
    if first in ("-h", "--help", "--version", "help"):
        parser.parse_args(["--help" if first == "help" else first])
    # argparse would take the coordinate -1e3 for an option, unless a space comes first.
    coordinates = {index + step for index, word in enumerate(words) if word in POINT_OPTIONS for step in (1, 2, 3)}
    words = [re.sub(r"^(?=-\.?\d)", " ", word) if index in coordinates else word for index, word in enumerate(words)]
    if first in commands:
        return commands[first].parse_args(words[1:])
    if first.isalpha() and not Path(first).exists():
        guesses = difflib.get_close_matches(first.lower(), commands, n=1)
        parser.error(f"no command or file is called {first!r}{f'; did you mean {guesses[0]}?' if guesses else ''}")
    return commands["play"].parse_args(words)


class OneLine(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A file's own text may be quoted here, and must neither break the line nor steer the terminal.
        text = "".join(char if char.isprintable() else repr(char)[1:-1] for char in record.getMessage())
        print(f"fpsgl: {'warning: ' if record.levelno == logging.WARNING else ''}{text}", file=sys.stderr)


def main(words: Sequence[str] | None = None) -> int:
    handler = OneLine()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: log.warning("%s", message)
            args = parse(list(sys.argv[1:] if words is None else words))
            return vars(args).pop("run")(args) or 0
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # as after `| head`; Python would complain again as it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        log.error("%s", f"{error.filename}: {error.strerror}" if error.filename else error.strerror or error)
    except (LoadError, UsageError, DisplayError) as error:
        log.error("%s", error)
    finally:
        log.removeHandler(handler)
    return MISTAKE
