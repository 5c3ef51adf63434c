# The optimum goes round a circle of radius 1/2, along a path of the given length.
fleet:
  agents: 4
  size: 2
  graph: {type: ring}
  loss:
    type: formula
    params: {path_length: 100}
    minimize: (x[0] - cos(path_length * t / 5000) / 2)^2 + (x[1] - sin(path_length * t / 5000) / 2)^2
  limits:
    upper: 1
    baseline: 0
    radius: 1.5
    row_norm: 1
    noise: 0.03
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]
learner: {method: safe-ogd}
rounds: 10000
