import html
import json
import math
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import tatonne


def market(cost=(10, 20, 30), **more):
    return {"game": {"type": "cournot", "intercept": 100, "slope": 1, "cost": cost, "capacity": 50, **more}}


def cournot(cost):
    """Returns the outputs of firms that all produce."""
    return (100 + np.sum(cost)) / (len(cost) + 1) - np.asarray(cost)


def formula(params, player, **more):
    players = [{"name": "x", "set": {"type": "box", "lower": -1e3, "upper": 1e3}, **player}]
    return {"game": {"type": "formula", "params": params, "players": players, **more}}


TAXED = formula(
    {"c": [10, 20, 30], "tax": 0},
    {"count": 3, "maximize": "x[i] * (100 - sum(x) - c[i] - tax)"},
    outputs={"price": "100 - sum(x)", "revenue": "tax * sum(x)", "each": "x"},
)


def test_a_path_gives_what_the_command_does():
    Path("-m.json").write_text(json.dumps(market()))
    result = tatonne.solve("-m.json", set={"game.cost.0": np.float32(14)})
    command = [sys.executable, "-m", "tatonne", "solve", "./-m.json", "--set", "game.cost.0=14"]
    assert dict(result) == json.loads(subprocess.check_output([*command, "--json", "--tables", "t"]))
    assert str(result) == subprocess.check_output(command, encoding="utf-8").rstrip()
    pd.testing.assert_frame_equal(result.actions, pd.read_csv("t/actions.csv"), check_dtype=False)
    assert result.settled and result.outputs["price"] == pytest.approx(41)
    assert result.actions["value"].to_numpy() == pytest.approx(cournot([14, 20, 30]))
    assert pickle.loads(pickle.dumps(result)).payoffs.equals(result.payoffs)


@pytest.mark.parametrize("firms", [3, 1000])  # written in the scenario, and beside it
@pytest.mark.parametrize(
    "form",
    [list, np.array, pd.Series, pd.DataFrame, lambda c: c.astype(">f8"), lambda c: pd.Series(c, dtype="Float64")],
)
def test_vectors(firms, form):
    cost = 10 + np.random.default_rng(1).random(firms) / firms
    for result in (tatonne.solve(market(form(cost))), tatonne.solve(market(), set={"game.cost": form(cost)})):
        assert result.actions["value"].to_numpy() == pytest.approx(cournot(cost), rel=1e-6)


@pytest.mark.parametrize("rows", [2, 300])
@pytest.mark.parametrize("form", [np.array, np.asfortranarray, pd.DataFrame, np.ndarray.tolist])
def test_matrices_keep_every_bit(rows, form):
    a = np.random.default_rng(1).normal(size=(rows, 3))
    a[-1] = a[:-1].sum(axis=0)  # data, though it looks like a total
    params = {"data": form(a), "v": np.arange(rows, dtype=np.int16) - 5}
    result = tatonne.solve(formula(params, {"maximize": "-x^2"}, outputs={"a": "data", "v": "v"}))
    assert np.array_equal(result.outputs["a"], a) and np.array_equal(result.outputs["v"], params["v"])


def test_infinite_bounds():
    box = {"type": "box", "lower": -math.inf, "upper": np.array([1, np.inf])}
    result = tatonne.solve(formula({}, {"size": 2, "set": box, "maximize": "-sum((x - 5)^2)"}))
    assert result.actions["value"].to_numpy() == pytest.approx([1, 5])


@pytest.mark.parametrize("more", [0, 300])
@pytest.mark.parametrize(
    "names",
    [["007", "1", "12"], ["1.10", "1", "12"], ["NA", "=1+1", 'é😀, "x"'], ["<script>x</script>", "1.10", "TRUE"]],
)
def test_names_stay_text(names, more):
    names = names + [str(1000 + i) for i in range(more)]
    result = tatonne.solve(market(10, name=pd.Series(names)))
    assert result.actions["player"].tolist() == names
    frame = re.fullmatch(r'<iframe sandbox [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    assert html.unescape(frame[1]) == result.report and "<script" not in result.report
    assert "<script" not in tatonne.solve(market(10, name=names), report=False)._repr_html_()


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        (market(slop=1), "^game.slop: .*slope"),
        (market([1, math.nan]), "^game.cost.1: must be a finite number"),
        (market(pd.Series([1, None], dtype="Int64")), "^game.cost.1: "),
        (market(np.ma.masked_equal([1, 2], 2)), "^game.cost.1: "),
        (market(np.r_[np.ones(500), np.nan]), "^game.cost: .*entry 500 must be a finite number"),
        (market(np.r_[np.ones(500), -1], capacity=np.r_[np.ones(500), -1]), r"^game.\w+.500: "),
        (market(np.ones((300, 2))), "300 rows of 2"),
        (market(owner=pd.Series(["a", None, "b"])), "^game.owner.1: "),
        (market({1, 2}), "^game.cost: must be"),
        (market(np.array([1j])), "^game.cost.0: must be"),
        ("absent.yaml", "absent.yaml"),
    ],
)
def test_bad_input(scenario, message):
    with pytest.raises(tatonne.InputError, match=message):
        tatonne.solve(scenario)


def test_what_has_not_settled_says_so():
    chase = formula({}, {"count": 2, "maximize": "(2 * i - 1) * (x[0] - x[1])^2"})  # it has no equilibrium
    with pytest.warns(tatonne.UnsettledWarning, match="tolerance"):
        result = tatonne.solve(chase)
    assert not result.settled and 'class="good"' not in result.report and len(result.actions) == 2
    assert not tatonne.run(market(), set={"rounds": 2}).settled


def test_run_and_check():
    result = tatonne.run(market() | {"rounds": 1000}, trace=True, trace_every=100, report="run.html")
    assert result.settled and result.rounds == 1000 and result.trace["round"].max() == 900
    assert result.report == Path("run.html").read_text("utf-8")
    assert tatonne.check(market()).stability == "proved"


def test_sweep():
    result = tatonne.sweep(market(), seeds=3, vary={"rounds": np.array([2, 1000]), "learner": [{"method": "adaptive"}]})
    assert not result.settled and len(result.runs) == 6
    assert result.metrics.query("metric == 'settled'").set_index("rounds")["mean"].to_dict() == {2: 0, 1000: 1}
    assert tatonne.sweep(market(), seeds=2, runs=False, report=False).settled


def test_a_sweep_with_arrays_resumes():
    cost = np.linspace(10, 11, 300)
    first, again = (tatonne.sweep(market(cost) | {"rounds": 10}, seeds=2, out="kept") for _ in range(2))
    assert first.runs.equals(again.runs)
    with pytest.raises(tatonne.InputError, match="cannot keep this sweep"):
        tatonne.sweep(market(cost + 1) | {"rounds": 10}, seeds=2, out="kept")


@pytest.mark.parametrize(
    "trips",
    [
        pd.DataFrame({"origin": [1], "destination": [3], "flow": [10]}, index=[7]),
        pd.DataFrame([[0, 10], [0, 0]], index=[1, 3], columns=[1, 3]),
    ],
)
def test_roads_from_frames(trips):
    links = pd.DataFrame({"from": [1, 2, 1], "to": [2, 3, 3], "time": [1, 1, 5], "capacity": 1e6})
    result = tatonne.solve({"game": {"type": "traffic", "network": links, "trips": trips}}, skims=True, flows=True)
    assert result.flows["flow"].tolist() == [10, 10, 0]
    assert result.skims.query("origin == 1 and destination == 3")["time"].item() == pytest.approx(2)


@pytest.mark.parametrize("form", [np.array, lambda rows: pd.DataFrame(rows, columns=["a", "b", "target"])])
def test_a_fleet_fits_samples(form):
    x = np.random.default_rng(1).random((400, 2))
    limits = {"matrix": np.eye(2), "upper": 1, "baseline": 0, "margin": 1, "row_norm": 1, "noise": 0.01}
    loss = {"type": "least-squares", "data": form(np.c_[x, x @ [0.2, 0.3]])}
    box = {"type": "box", "lower": -2, "upper": 2}
    result = tatonne.solve({"fleet": {"agents": 2, "size": 2, "set": box, "loss": loss, "limits": limits}})
    assert result.settled and result.action == pytest.approx([0.2, 0.3])


def test_questions():
    varied = tatonne.solve(TAXED, vary={"game.params.tax": range(0, 9, 4)})
    assert varied.settled and varied.outputs["price"] == pytest.approx([40, 43, 46])
    assert varied.outputs["each"].shape == (3, 3) and len(varied.actions) == 9

    slopes = tatonne.solve(TAXED, sensitivity=["tax", "c"]).sensitivities
    assert slopes["tax"]["outputs"]["price"] == pytest.approx(3 / 4)
    assert slopes["c"]["outputs"]["price"] == pytest.approx([1 / 4] * 3)

    found = tatonne.solve({"game": {"type": "finite", "payoffs": np.array([np.eye(2)] * 2)}}, all=True)
    assert found.complete and len(found.equilibria) == found.actions["equilibrium"].nunique() == 3

    best = tatonne.design(TAXED | {"design": {"choose": {"tax": {"lower": 0, "upper": 60}}, "maximize": "revenue"}})
    assert best.settled and best.choice["tax"] == pytest.approx(40, rel=1e-4)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(page):
    text = (Path(__file__).parents[2] / page).read_text("utf-8")
    blocks = re.findall(r"(?ms)^```python\n(.*?)^```$", text)
    output = subprocess.check_output([sys.executable, "-W", "error", "-c", "".join(blocks)], encoding="utf-8")
    assert output.splitlines() == re.findall(r"(?m)^ *print\(.*  # (.*)", "".join(blocks)) != []
