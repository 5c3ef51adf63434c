# A loss that is convex in x²/4 but not in x, within limits that form the box from 1 to 3.
fleet:
  agents: 4
  size: 2
  graph: {type: ring}
  loss:
    type: formula
    minimize: (x[0]^2 / 4 - 4)^2 + (x[1]^2 / 4 - 1 - i / 10)^2
  limits:
    upper: [3, 3, -1, -1]
    baseline: 1.5
    radius: 2.2
    row_norm: 1
    noise: 0.03
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]
learner: {method: safe-ogd}
