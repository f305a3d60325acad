"""The ways in which a program is optimized."""

from dataclasses import dataclass
from random import Random

LEVELS = ["-O1", "-O2", "-O3", "-Os", "-Oz"]
# LLVM's passes add what no front end writes: flags, intrinsics, selects, vectors and inferred attributes.
PREPARATIONS = ["sroa", "sroa,simplifycfg", "sroa,instcombine<no-verify-fixpoint>,simplifycfg", "default<O1>",
                "default<O2>"]


@dataclass(frozen=True)
class Round:
    """One run of weir-opt. With `passes`, the level only sets the thresholds."""

    level: str
    passes: tuple[str, ...] | None = None
    seed: int = 0
    without: tuple[str, ...] = ()  # the passes that a level leaves out

    def allowed(self, passes: list[str]) -> tuple[str, ...]:
        return tuple(name for name in passes if name not in self.without)

    def shuffles(self) -> bool:
        return "shuffle" in (self.passes or ())

    def options(self) -> list[str]:
        listed = [] if self.passes is None else [f"--passes={','.join(self.passes) or 'none'}"]
        seed = [f"--seed={self.seed}"] if self.shuffles() else []
        without = [f"--without={','.join(self.without)}"] if self.without else []
        return [self.level, *listed, *without, *seed, "--verify-each"]


@dataclass(frozen=True)
class Recipe:
    rounds: tuple[Round, ...]  # each takes the output of the one before
    preparation: str | None = None  # passes of LLVM that run first
    debug: bool = False


def level_of(seed: int) -> str:
    """The levels take turns, so a few seeds in a row cover them all."""
    return LEVELS[seed % len(LEVELS)]


def random_round(rng: Random, passes: list[str]) -> Round:
    if rng.random() < 0.45:
        return Round(rng.choice(LEVELS), without=tuple(rng.sample(passes, rng.choice([0, 0, 2, 6]))))
    # Most passes find little until the front end's slots are gone.
    start = rng.choice(["", "promote", "promote simplify", "inline promote inline"]).split()
    order = start + rng.choices([*passes, "shuffle"], k=rng.choice([2, 6, 15, 30]))
    return Round(rng.choice(LEVELS), tuple(order), rng.randrange(1000))


def random_recipe(rng: Random, passes: list[str]) -> Recipe:
    return Recipe(tuple(random_round(rng, passes) for _ in range(rng.choice([1, 1, 2, 3]))),
                  rng.choice(PREPARATIONS) if rng.random() < 0.25 else None, debug=rng.random() < 0.15)
