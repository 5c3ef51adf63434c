"""Delayed mirror descent on Cournot and Kelly games, hand-tuned in Numba and JAX.

These are what a careful researcher writes for one experiment: specialised to
the game, float64, compiled, on every core. They run the same work as the
scenarios in ../workloads: uniform delays in 0..19, independent per player,
Gaussian noise, step scale/(t+1)^0.6.

    python markets.py WORKLOAD ENGINE     prints {"seconds": ..., "total": ...}

`seconds` leaves out start-up and compilation. `total` is the final supply, or the
sum of the bids on the last resource, to compare with the product's.
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[Any]
type Traced = Any  # a JAX array, which is imported only when it is raced
type Workload = dict[str, Any]

SLOTS = 20  # one per possible delay
POWER = 0.6

WORKLOADS: dict[str, Workload] = {
    "cournot-small": dict(game="cournot", players=10, rounds=2_000_000, runs=1, scale=0.02),
    "cournot-large": dict(game="cournot", players=100_000, rounds=1_000, runs=1, scale=0.02),
    "cournot-sweep": dict(game="cournot", players=10, rounds=10_000, runs=2_000, scale=0.02),
    "kelly-entropic": dict(game="kelly", players=1_000, resources=50, rounds=4_000, scale=0.05, entropic=True),
    "kelly-euclidean": dict(game="kelly", players=1_000, resources=50, rounds=4_000, scale=0.005, entropic=False),
}


def cournot_market(players: int) -> tuple[float, float, Array, float]:
    """Price 100 - (10/players) * supply, costs from 10 to 20, capacity 20."""
    return 100.0, 10.0 / players, np.linspace(10.0, 20.0, players), 20.0


def kelly_market(players: int, resources: int) -> tuple[Array, Array, float, float]:
    """Gains from 1 to 2, supplies from 10 to 40, barrier 1, budget 1."""
    return np.linspace(1.0, 2.0, players), np.linspace(10.0, 40.0, resources), 1.0, 1.0


def numba_runner(w: Workload) -> Callable[[], float]:
    import numba as nb

    jit: dict[str, Any] = dict(fastmath=True, nogil=True, error_model="numpy")

    @nb.njit(**jit)
    def cournot_block(
        rng: np.random.Generator,
        t: int,
        alpha: float,
        price: float,
        slope: float,
        cost: Array,
        cap: float,
        x: Array,
        y: Array,
        last: Array,
        inbox: Array,
        count: Array,
    ) -> float:
        """Advances one block of firms by a round and returns its new supply."""
        now = t % SLOTS
        for i in range(x.size):
            slot = int(rng.random() * SLOTS)
            inbox[slot, i] += price - slope * x[i] - cost[i] + rng.standard_normal()
            count[slot, i] += 1
        supply = 0.0
        for i in range(x.size):
            last[i] = inbox[now, i] / count[now, i] if count[now, i] > 0 else last[i]
            inbox[now, i] = 0.0
            count[now, i] = 0
            y[i] += alpha * last[i]
            x[i] = min(max(y[i], 0.0), cap)
            supply += x[i]
        return supply

    @nb.njit(**jit)
    def cournot_serial(rng: np.random.Generator, steps: Array, a: float, b: float, cost: Array, cap: float) -> float:
        n = cost.size
        x, y, last = np.zeros(n), np.zeros(n), np.zeros(n)
        inbox, count = np.zeros((SLOTS, n)), np.zeros((SLOTS, n), np.uint8)
        supply = 0.0
        for t in range(steps.size):
            supply = cournot_block(rng, t, steps[t], a - b * supply, b, cost, cap, x, y, last, inbox, count)
        return supply

    @nb.njit(parallel=True, **jit)
    def cournot_threads(
        rngs: list[np.random.Generator], steps: Array, a: float, b: float, cost: Array, cap: float
    ) -> float:
        k = len(rngs)
        n = cost.size // k
        x, y, last = np.zeros((k, n)), np.zeros((k, n)), np.zeros((k, n))
        inbox, count, parts = np.zeros((k, SLOTS, n)), np.zeros((k, SLOTS, n), np.uint8), np.zeros(k)
        for t in range(steps.size):
            price = a - b * parts.sum()
            for j in nb.prange(k):
                c = cost[j * n : (j + 1) * n]
                parts[j] = cournot_block(
                    rngs[np.int64(j)], t, steps[t], price, b, c, cap, x[j], y[j], last[j], inbox[j], count[j]
                )
        return parts.sum()

    @nb.njit(parallel=True, **jit)
    def cournot_sweep(
        rngs: list[np.random.Generator], runs: int, steps: Array, a: float, b: float, cost: Array, cap: float
    ) -> float:
        k = len(rngs)
        totals = np.zeros(k)
        for j in nb.prange(k):
            for _ in range(runs // k):
                totals[j] += cournot_serial(rngs[np.int64(j)], steps, a, b, cost, cap)
        return totals.sum() / (runs // k * k)

    @nb.njit(**jit)
    def choose(y: Array, x: Array, budget: float, entropic: bool) -> None:
        """The mirror map onto {x >= 0, sum x <= budget}."""
        if entropic:
            top = 0.0
            for v in y:
                top = max(top, v)
            total = np.exp(-top)
            for s in range(y.size):
                x[s] = np.exp(y[s] - top)
                total += x[s]
            for s in range(y.size):
                x[s] *= budget / total
            return
        level = 0.0
        while True:  # Michelot's iteration
            total, count = 0.0, 0.0
            for v in y:
                total += v if v > level else 0.0
                count += 1.0 if v > level else 0.0
            better = (total - budget) / count if count > 0 else 0.0
            if better <= level + 1e-15:
                break
            level = better
        for s in range(y.size):
            x[s] = max(y[s] - level, 0.0)

    @nb.njit(parallel=True, **jit)
    def kelly(
        rngs: list[np.random.Generator],
        steps: Array,
        gain: Array,
        supply: Array,
        barrier: float,
        budget: float,
        entropic: bool,
    ) -> float:
        k, n, m = len(rngs), gain.size, supply.size
        x, y, last = np.zeros((n, m)), np.zeros((n, m)), np.zeros((n, m))
        inbox, count, parts = np.zeros((n, SLOTS, m)), np.zeros((n, SLOTS)), np.zeros((k, m))
        for i in range(n):
            choose(y[i], x[i], budget, entropic)
            parts[0] += x[i]
        for t in range(steps.size):
            demand = barrier + parts.sum(axis=0)
            weight = supply / demand**2
            now = t % SLOTS
            for j in nb.prange(k):
                rng = rngs[np.int64(j)]
                parts[j] = 0.0
                for i in range(j * n // k, (j + 1) * n // k):
                    slot = (now + int(rng.random() * SLOTS)) % SLOTS
                    for s in range(m):
                        inbox[i, slot, s] += (
                            gain[i] * weight[s] * (demand[s] - x[i, s]) - 1.0 + 0.1 * rng.standard_normal()
                        )
                    count[i, slot] += 1.0
                    if count[i, now] > 0:
                        for s in range(m):
                            last[i, s] = inbox[i, now, s] / count[i, now]
                            inbox[i, now, s] = 0.0
                        count[i, now] = 0.0
                    for s in range(m):
                        y[i, s] += steps[t] * last[i, s]
                    choose(y[i], x[i], budget, entropic)
                    for s in range(m):
                        parts[j, s] += x[i, s]
        return parts[:, -1].sum()

    rngs = nb.typed.List(np.random.Generator(np.random.SFC64(j)) for j in range(nb.get_num_threads()))

    def run(rounds: int) -> float:
        steps = w["scale"] / np.arange(1.0, rounds + 1) ** POWER
        if w["game"] == "kelly":
            return kelly(rngs, steps, *kelly_market(w["players"], w["resources"]), w["entropic"])
        market = cournot_market(w["players"])
        if w["runs"] > 1:
            return cournot_sweep(rngs, w["runs"], steps, *market)
        if w["players"] > 1000:
            return cournot_threads(rngs, steps, *market)
        return cournot_serial(rngs[0], steps, *market)

    run(2)
    return lambda: run(w["rounds"])


def jax_runner(w: Workload) -> Callable[[], float]:
    import jax

    jax.config.update("jax_enable_x64", True)
    import jax.numpy as jnp

    n = w["players"]
    if w["game"] == "cournot":
        a, b, cost, cap = cournot_market(n)
        shape, sigma = (w["runs"] * n, 1), 1.0

        def field(x: Traced) -> Traced:
            x = x.reshape(w["runs"], n)
            return (a - b * x.sum(1, keepdims=True) - b * x - cost).reshape(shape)

        def choose(y: Traced) -> Traced:
            return jnp.clip(y, 0.0, cap)
    else:
        gain, supply, barrier, budget = kelly_market(n, w["resources"])
        shape, sigma = (n, w["resources"]), 0.1

        def field(x: Traced) -> Traced:
            demand = barrier + x.sum(0)
            return gain[:, None] * supply * (demand - x) / demand**2 - 1.0

        def choose(y: Traced) -> Traced:
            if w["entropic"]:
                return budget * jax.nn.softmax(jnp.pad(y, ((0, 0), (0, 1))), axis=1)[:, :-1]
            level = jnp.zeros((n, 1))
            for _ in range(6):
                live = y > level
                level = jnp.maximum(
                    level, ((y * live).sum(1, keepdims=True) - budget) / jnp.maximum(live.sum(1, keepdims=True), 1)
                )
            return jnp.maximum(y - level, 0.0)

    rows = jnp.arange(shape[0])

    def step(state: tuple[Traced, ...], t: Traced) -> tuple[tuple[Traced, ...], None]:
        y, last, inbox, count = state
        noise_key, delay_key = jax.random.split(jax.random.fold_in(jax.random.key(1), t))
        g = field(choose(y)) + sigma * jax.random.normal(noise_key, shape)
        slot = (t + jax.random.randint(delay_key, shape[:1], 0, SLOTS)) % SLOTS
        inbox, count = inbox.at[slot, rows].add(g), count.at[slot, rows].add(1.0)
        now = t % SLOTS
        arrived = count[now][:, None]
        last = jnp.where(arrived > 0, inbox[now] / jnp.maximum(arrived, 1.0), last)
        y = y + w["scale"] / (t + 1.0) ** POWER * last
        return (y, last, inbox.at[now].set(0.0), count.at[now].set(0.0)), None

    def run() -> Traced:
        start = (jnp.zeros(shape), jnp.zeros(shape), jnp.zeros((SLOTS, *shape)), jnp.zeros((SLOTS, shape[0])))
        (y, *_), _ = jax.lax.scan(step, start, jnp.arange(w["rounds"]))
        return choose(y)[:, -1].sum() / w.get("runs", 1)

    compiled = jax.jit(run).lower().compile()
    return lambda: float(compiled())


if __name__ == "__main__":
    runner = {"numba": numba_runner, "jax": jax_runner}[sys.argv[2]](WORKLOADS[sys.argv[1]])
    start = time.perf_counter()
    total = runner()
    print(json.dumps({"seconds": time.perf_counter() - start, "total": total}))
