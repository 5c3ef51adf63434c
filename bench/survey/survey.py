"""Prints the processor seconds of a function on game.yaml, or of a local agent's rounds."""

import json
import resource
import sys
from typing import Any

import numpy as np
import pandas  # noqa: F401  (so that importing it is not timed)

import tatonne


def play(config: dict[str, Any], swing: float, rounds: int) -> None:
    """Plays the plant of agents.go."""
    noise = np.random.default_rng(1).normal(0, 0.01, (rounds, config["size"]))
    sensors = len(config.get("limits", {}).get("upper", []))
    with tatonne.Agent(**config) as agent:
        for _ in range(rounds):
            t, x = agent.act()
            heard: dict[str, Any] = {"gradient": 1.6 - 2 * x}
            if "feedback" in config:
                heard = {"payoff": -float((x - 0.8) @ (x - 0.8))}
            if sensors:
                heard["readings"] = (x + x.mean() + swing * (x * x + np.sin(t / 200)) + noise[t])[:sensors]
            agent.observe(t, **heard)


def spent() -> float:
    uses = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(use.ru_utime + use.ru_stime for use in uses)


work, settings, start = sys.argv[1], json.loads(sys.argv[2]), spent()
if work == "agent":
    play(settings, float(sys.argv[3]), int(sys.argv[4]))
else:
    _ = getattr(tatonne, work)("game.yaml", **settings).actions
print(spent() - start)
