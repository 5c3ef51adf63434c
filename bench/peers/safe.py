"""The published safe distributed gradient descent, with Clarabel doing the projections.

    python safe.py regret SCENARIO    the lowest regret over a grid of exploration lengths and steps
    python safe.py time SCENARIO      the solver's own seconds for the scenario's projections, scaled
                                      up from 100 rounds, on one core

Reads fleets with quadratic losses on a ring or a complete graph.
Regret is the mean over agents of their regret, as `tatonne run` reports it.
"""

import json
import sys
from pathlib import Path
from typing import Any

import clarabel
import numpy as np
import scipy.sparse as sp
import yaml
from numpy.typing import NDArray

type Array = NDArray[Any]


class Fleet:
    """A scenario, in coordinates centred on its baseline."""

    def __init__(self, path: Path) -> None:
        self.scenario = yaml.safe_load(path.read_text())
        fleet = self.scenario["fleet"]
        limits, loss, known = fleet["limits"], fleet["loss"], fleet.get("set")
        self.agents, self.size, self.rounds = fleet["agents"], fleet["size"], self.scenario["rounds"]
        self.radius, self.row_norm, self.noise, self.risk = (limits[k] for k in ("radius", "row_norm", "noise", "risk"))

        def array(value: Any) -> Array:
            return (
                np.loadtxt(path.parent / value["file"], delimiter=",", ndmin=2)
                if isinstance(value, dict)
                else np.array(value, float)
            )

        baseline, hessian = np.broadcast_to(array(limits["baseline"]), self.size), array(loss["hessian"])
        self.hessian = hessian if hessian.ndim == 2 else hessian * np.eye(self.size)
        self.linear = np.broadcast_to(array(loss["linear"]), (self.agents, self.size)) + self.hessian @ baseline
        self.matrix = array(limits["matrix"])
        self.slack = array(limits["upper"]) - self.matrix @ baseline - array(limits.get("offset", 0))
        self.known = array(known["matrix"]) if known else np.zeros((0, self.size))
        self.known_slack = array(known["upper"]) - self.known @ baseline if known else np.zeros(0)
        eye = np.eye(self.agents)
        ring = (eye + np.roll(eye, 1, 0) + np.roll(eye, -1, 0)) / 3
        self.mixing = ring if fleet["graph"]["type"] == "ring" else np.full_like(eye, 1 / self.agents)
        self.solver_seconds = 0.0

    def total_loss(self, x: Array) -> Array:
        return 0.5 * self.agents * ((x @ self.hessian) * x).sum(-1) + x @ self.linear.sum(0)

    def minimize(self, hessian: Array, linear: Array, matrix: Array, width: float) -> Array:
        """Minimises a quadratic over the known set cut by matrix x + width |x| <= slack."""
        rows = np.block([[matrix, np.full((len(matrix), 1), width)], [self.known, np.zeros((len(self.known), 1))]])
        cone = -np.roll(np.eye(self.size + 1), 1, 0)
        settings = clarabel.DefaultSettings()
        settings.verbose = False
        result = clarabel.DefaultSolver(
            sp.csc_matrix(np.triu(np.pad(hessian, (0, 1)))),
            np.r_[linear, 0],
            sp.csc_matrix(np.vstack([rows, cone])),
            np.r_[self.slack, self.known_slack, np.zeros(self.size + 1)],
            [clarabel.NonnegativeConeT(len(rows)), clarabel.SecondOrderConeT(self.size + 1)],
            settings,
        ).solve()
        if "Solved" not in str(result.status):
            raise RuntimeError(f"Clarabel: {result.status}")
        self.solver_seconds += result.solve_time
        return np.array(result.x[:-1])

    def project(self, x: Array, matrix: Array, width: float) -> Array:
        inside = (matrix @ x + width * np.linalg.norm(x) <= self.slack).all() and (
            self.known @ x <= self.known_slack
        ).all()
        return x if inside else self.minimize(np.eye(self.size), -x, matrix, width)

    def play(self, explore: int, step: float, rounds: int, sigma: float = 0.0) -> float:
        """Returns the regret. Consensus on the estimate is granted for free, in no rounds."""
        rng, m, d, n = np.random.default_rng(1), self.agents, self.size, len(self.matrix)
        best = self.total_loss(self.minimize(m * self.hessian, self.linear.sum(0), self.matrix, 0.0))
        reach = np.r_[self.slack / self.row_norm, self.known_slack / np.linalg.norm(self.known, axis=1)].min()
        probes = reach / np.sqrt(d) * rng.choice([-1.0, 1.0], size=(m * explore, d))
        readings = probes @ self.matrix.T + self.noise * rng.normal(size=(m * explore, n))
        ridge = (self.noise / self.row_norm) ** 2
        estimate = np.linalg.solve(probes.T @ probes + ridge * np.eye(d), probes.T @ readings).T
        confidence = self.noise * np.sqrt(d * np.log((1 + m * explore * self.radius**2 / ridge) / (self.risk / 2 / n)))
        width = 1 / self.rounds + (confidence + np.sqrt(ridge) * self.row_norm) / np.sqrt(
            0.5 * m * explore * reach**2 / d
        )
        regret, x, self.solver_seconds = (self.total_loss(probes) - best).sum() / m, np.zeros((m, d)), 0.0
        for t in range(explore, rounds):
            excess = (self.total_loss(x) - best).mean()
            moved = x - step * (x @ self.hessian + self.linear + sigma * rng.normal(size=x.shape))
            before, x = x, self.mixing @ np.array([self.project(row, estimate, width) for row in moved])
            if np.abs(x - before).max() < 1e-6 * self.radius:
                return regret + excess * (rounds - t)
            regret += excess
        return regret


def tuned_regret(fleet: Fleet) -> dict[str, float]:
    gradient_bound = np.linalg.norm(fleet.linear, axis=1).max() + np.linalg.norm(fleet.hessian, 2) * fleet.radius
    unit = fleet.rounds ** (2 / 3)
    runs = [
        (fleet.play(int(a * unit), b * fleet.radius / gradient_bound / np.sqrt(unit), fleet.rounds), int(a * unit), b)
        for a in (0.1, 0.3, 1, 3, 6)
        for b in (1, 4)
    ]
    return dict(zip(("regret", "explore", "step_factor"), min(runs), strict=True))


def projection_time(fleet: Fleet) -> dict[str, float]:
    learner, sample = fleet.scenario["learner"], 100
    explore = learner["explore"]
    times = []
    for rounds in (sample, 2 * sample):  # the first rounds are still inside the set
        fleet.play(explore, learner["step"]["scale"], explore + rounds, fleet.scenario["feedback"]["noise"]["sigma"])
        times.append(fleet.solver_seconds)
    return {"seconds": (times[1] - times[0]) / sample * (fleet.rounds - explore)}


if __name__ == "__main__":
    print(json.dumps({"regret": tuned_regret, "time": projection_time}[sys.argv[1]](Fleet(Path(sys.argv[2])))))
