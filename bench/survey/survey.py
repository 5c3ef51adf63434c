"""Prints the seconds of a function on game.yaml, or of a local agent's round."""

import json
import sys
import time
from typing import Any

import numpy as np
import pandas  # noqa: F401  (so that importing it is not timed)

import tatonne


def play(config: dict[str, Any], swing: float, rounds: int) -> float:
    """Plays the plant of agents.go."""
    noise = np.random.default_rng(1).normal(0, 0.01, (rounds, config["size"]))
    sensors = len(config.get("limits", {}).get("upper", []))
    with tatonne.Agent(**config) as agent:
        start = time.perf_counter()
        for _ in range(rounds):
            t, x = agent.act()
            heard: dict[str, Any] = (
                {"payoff": -float((x - 0.8) @ (x - 0.8))} if "feedback" in config else {"gradient": 1.6 - 2 * x}
            )
            if sensors:
                heard["readings"] = (x + x.mean() + swing * (x * x + np.sin(t / 200)) + noise[t])[:sensors]
            agent.observe(t, **heard)
        return (time.perf_counter() - start) / rounds


def ask(function: str, keywords: dict[str, Any]) -> float:
    start = time.perf_counter()
    _ = getattr(tatonne, function)("game.yaml", **keywords).actions
    return time.perf_counter() - start


work, settings = sys.argv[1], json.loads(sys.argv[2])
print(play(settings, float(sys.argv[3]), int(sys.argv[4])) if work == "agent" else ask(work, settings))
