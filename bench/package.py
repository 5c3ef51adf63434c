"""Times the installed Python package against its targets: python bench/package.py"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import tatonne


def market(cost: Any, capacity: Any) -> Callable[[], object]:
    game = {"type": "cournot", "intercept": 100, "slope": 1, "cost": cost, "capacity": capacity}

    def solve() -> object:
        result = tatonne.solve({"game": game})
        outputs = result.actions["value"].to_numpy()
        assert result.settled and len(outputs) == len(cost)
        return outputs

    return solve


def rounds(agent: tatonne.Agent, count: int) -> None:
    for _ in range(count):
        round, x = agent.act()
        agent.observe(round, gradient=14 - 2 * x)


def measure(name: str, target: float, work: Callable[[], object], runs: int, batch: int = 1) -> bool:
    """Prints the best and the median time, after a run that imports pandas."""
    work()
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(1e3 * (time.perf_counter() - start) / batch)
    median = statistics.median(times)
    print(f"{name:<16} best {min(times):9.3f} ms   median {median:9.3f} ms   target {target:g} ms")
    return median < target


def main() -> None:
    random = np.random.default_rng(1)
    cost, capacity = random.uniform(10, 30, 10**6), random.uniform(1e-5, 1e-4, 10**6)
    with tatonne.Agent(size=1, set={"type": "box", "lower": 0, "upper": 20}, goal="maximize") as agent:
        met = [
            measure("a small solve", 30, market([10, 20, 30], 50), runs=51),
            measure("a million firms", 2000, market(cost, capacity), runs=3),
            measure("an agent's round", 0.1, lambda: rounds(agent, 100), runs=101, batch=100),
        ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
