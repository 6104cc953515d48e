import argparse
import itertools
import sys
from pathlib import Path

import numpy as np

from tests.conftest import CORPUS
from tests.soak.machines import MachineTrial
from tests.soak.modes import ModeTrial
from tests.soak.sites import cluttered_room, real_levels
from tests.soak.trial import Trial


def soak(moves, seed=0, levels=()):
    """Yields (trial, fault) until that many moves are made. With levels, every other trial is in one."""
    for number in itertools.count():
        if moves <= 0:
            return
        rng = np.random.default_rng([seed, number])
        site = levels[number // 2 % len(levels)] if levels and number % 2 else cluttered_room([seed, number])
        trial = Trial(site, rng)
        yield trial, trial.run()
        moves -= len(trial.velocities)


def trial_faults(kind, seeds):
    for trial in map(kind, seeds):
        if fault := trial.run():
            yield f"# {trial.name}: {fault}"


def main():
    parser = argparse.ArgumentParser(
        description="Random moves, checked by brute force. Prints a program for each fault."
    )
    parser.add_argument("--moves", type=int, default=10_000_000)
    parser.add_argument("--trials", type=int, default=3000, help="among things that move, and of movement modes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="a folder of levels with a manifest.json")
    args = parser.parse_args()
    levels = list(real_levels(args.corpus)) if (args.corpus / "manifest.json").is_file() else []
    moves = faults = 0
    for trial, fault in soak(args.moves, args.seed, levels):
        moves += len(trial.velocities)
        if fault:
            faults += 1
            print(f"# In {trial.site.name}, the character {fault[1]}:\n{trial.reproduction(fault[0])}", flush=True)
        if sys.stderr.isatty():
            print(f"{moves:,} moves", end="\r", file=sys.stderr)
    print(f"# {faults} faults in {moves:,} moves, through clutter and {len(levels)} levels")
    for kind in MachineTrial, ModeTrial:
        found = list(trial_faults(kind, range(args.seed * args.trials, (args.seed + 1) * args.trials)))
        print(*found, f"# {len(found)} faults in {args.trials:,} of {kind.__name__}", sep="\n")
        faults += len(found)
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
