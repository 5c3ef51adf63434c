"""Nash equilibria, and agents that learn by acting when feedback is late, noisy or lost.

A thin layer on the tatonne command, which is inside the package.
"""

from tatonne._agent import Agent
from tatonne._commands import Scenario, check, design, run, solve, sweep
from tatonne._errors import Error, InputError, UnsettledWarning
from tatonne._result import Result

__all__ = [
    "Agent",
    "Error",
    "InputError",
    "Result",
    "Scenario",
    "UnsettledWarning",
    "check",
    "design",
    "run",
    "solve",
    "sweep",
]
