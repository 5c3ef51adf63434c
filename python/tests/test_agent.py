import math
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import tatonne

BOX = {"type": "box", "lower": 0, "upper": 20}
PRICE = {"size": 1, "set": BOX, "goal": "maximize"}
LIMITS = {"upper": [3, math.inf], "lower": [-math.inf, -5], "baseline": 1, "margin": 2, "row_norm": 1, "noise": 0.01}


def operate(agent):
    """Uses every request on a plant whose load is half the action, and returns all that the agent said."""
    random = np.random.default_rng(1)
    log = np.linspace(0.5, 2, 20)
    said = [agent.history(action=log, readings=np.c_[log / 2, -log / 10] + random.normal(0, 0.01, (20, 2)))]
    for t in range(300):
        if t == 200:
            said.append(agent.change(limits={"upper": [4, None]}, max_step=1))
        round, x = agent.act(upper=3 if t == 150 else math.inf)
        applied = x.round(3)
        readings = np.r_[applied / 2, -applied / 10 if t % 7 else np.nan] + random.normal(0, 0.01, 2)
        assert round == t and agent.observe(round, gradient=20 - 2 * applied, readings=readings, action=applied)
        said.append(x[0])
    return [*said, agent.status()]


def test_a_local_agent_is_the_servers(server):
    with (
        tatonne.Agent(name="plant", limits=LIMITS, **PRICE) as local,
        tatonne.Agent(server=server.url, token=server.token, name="plant", limits=LIMITS, **PRICE) as remote,
    ):
        said = operate(local)
        assert said == operate(remote)
    before, after = said[1:201], said[202:-1]
    assert 5.5 < max(before) <= 6 and before[150] <= 3 and 7.3 < max(after) <= 8
    assert said[-1]["received"] == 300 and said[-1]["limits"][0]["slopes"] == pytest.approx([0.5], abs=0.05)


def test_learning_from_payoffs():
    with tatonne.Agent(feedback={"kind": "payoff"}, seed=1, **PRICE) as agent:
        agent.history(pd.DataFrame({"action": [3.0, 12.0], "payoff": [9, 0]}))
        for _ in range(500):
            round, x = agent.act()
            agent.observe(np.int64(round), payoff=(x - 2) * (12 - x))
        assert not agent.observe(round, payoff=0)
        assert agent.status()["center"] == pytest.approx([7], abs=0.2)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        (lambda a: a.observe(5, gradient=1), "round: 5 has not been played"),
        (lambda a: a.observe(0, gradient=np.nan), r"gradient\[0\]: expected number"),
        (lambda a: a.observe(0, gradient=[1, 2]), "gradient: has 2"),
        (lambda a: a.act(upper=math.nan), r"upper\[0\]"),
        (lambda a: a.act(upper=-math.inf), r"upper\[0\]"),
        (lambda a: a.change(goal="minimize"), "goal: unexpected"),
        (lambda a: a.history(action=[1, 2], gradient=[1]), "as many rows"),
        (lambda a: tatonne.Agent(**PRICE | {"goal": "most"}), "goal: .*maximize"),
        (lambda a: tatonne.Agent(fleet={"name": "f", "id": 0, "agents": 2}, **PRICE), "tatonne serve"),
    ],
)
def test_a_refusal_changes_nothing(request_, message):
    with tatonne.Agent(**PRICE) as agent:
        agent.act()
        before = agent.status()
        with pytest.raises(tatonne.InputError, match=message):
            request_(agent)
        assert agent.status() == before
    with pytest.raises(tatonne.Error, match="closed"):
        agent.act()


def test_threads_share_an_agent():
    with tatonne.Agent(**PRICE) as agent, ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(lambda _: agent.act()[0], range(200))) == list(range(200))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a timer's signal")
@pytest.mark.parametrize("size", [1, 30_000])  # the larger does not fit in a pipe
def test_an_agent_outlives_ctrl_c(size):
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    with tatonne.Agent(**PRICE | {"size": size}) as agent:
        for delay in np.random.default_rng(1).uniform(0.001, 0.03, 15):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                while True:
                    round, x = agent.act()
                    agent.observe(round, gradient=np.pi - x)
            round, x = agent.act()
            assert x.shape == (size,) and agent.status()["round"] == round + 1
    signal.signal(signal.SIGALRM, previous)


def test_an_agent_stays_on_its_server(server, monkeypatch):
    monkeypatch.setenv("TATONNE_TOKEN", server.token)
    place = {"server": server.url + "/", "name": "site:1"}
    with tatonne.Agent(**place, **PRICE) as agent:
        round, _ = agent.act()
        server.stop()
        server.start()
        assert agent.observe(round, gradient=1)
    with pytest.raises(tatonne.InputError, match="another description"):
        tatonne.Agent(**place, **PRICE | {"size": 2})
    with pytest.raises(tatonne.Error, match="token"):
        tatonne.Agent(**place, token="wrong")
    agent = tatonne.Agent(**place)
    assert agent.status()["received"] == 1
    agent.delete()
    with pytest.raises(tatonne.InputError, match="no agent"):
        tatonne.Agent(**place)
