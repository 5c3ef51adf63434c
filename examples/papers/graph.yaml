# Sixteen agents with targets round a circle, who must talk to find the middle.
fleet:
  agents: 16
  size: 2
  graph: {type: ring}
  loss:
    type: formula
    minimize: (x[0] - 0.3 - cos(i * 0.3927))^2 + (x[1] - sin(i * 0.3927))^2
  limits:
    upper: 1
    baseline: 0
    radius: 1.5
    row_norm: 1
    noise: 0.03
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]
learner: {method: safe-ogd}
rounds: 10000
