# Four agents chase targets that lie beyond limits which none of them knows.
fleet:
  agents: 4
  size: 2
  graph: {type: ring}
  links: {delay: {type: uniform, max: 3}, loss: 0.2}
  loss:
    type: quadratic     # |x|²/2 + linear·x, with a row for each agent
    hessian: 1
    linear: [[-2, -1], [-3, 0], [-2, 0], [-1, -1]]
  limits:
    upper: [1, 1, 1, 1]
    baseline: 0         # known to be safe
    radius: 1.5         # no safe action is farther than this from the baseline
    row_norm: 2         # no row of the matrix is longer than this
    noise: 0.03         # of each reading
    risk: 0.01          # the chance that any action of the whole run is unsafe
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]   # the truth, hidden from the agents
rounds: 10000
