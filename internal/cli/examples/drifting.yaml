# A cable carries as much current as its temperature allows, while the air warms and cools.
fleet:
  agents: 1
  size: 1
  set: {type: box, lower: 0, upper: 150}   # amperes
  loss: {type: formula, minimize: -x}
  max_step: 10
  limits:
    upper: [90]      # °C
    baseline: 30     # a current that is safe on any day,
    margin: 35       # by at least this many degrees
    row_norm: 1.8    # the most that one ampere adds
    noise: 0.5       # of the thermometer
    # The truth, which the agent never sees. A day has 1,440 rounds.
    params: {swing: 8}
    readings:
      - 25 + swing * sin(2 * pi * t / 1440) + 0.006 * x^2
feedback:
  delay: {type: fixed, value: 2}
rounds: 4320
