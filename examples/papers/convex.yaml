# Four agents whose targets lie beyond a limit that none of them knows.
fleet:
  agents: 4
  size: 2
  graph: {type: ring}
  loss: {type: quadratic, hessian: 1, linear: [[-2, -1], [-3, 0], [-2, 0], [-1, -1]]}
  limits:
    upper: 1
    baseline: 0
    radius: 1.5
    row_norm: 1
    noise: 0.03
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]
learner: {method: safe-ogd}
