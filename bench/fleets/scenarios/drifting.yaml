# The target circles ever more slowly, so the optimum's path grows like t^(1/4).
fleet:
  agents: 4
  size: 2
  loss:
    type: formula
    minimize: (x[0] - 2 * cos((t + 1)^0.25) - i / 10)^2 + (x[1] - 2 * sin((t + 1)^0.25))^2
  limits:
    upper: 1
    baseline: 0
    radius: 1.5
    row_norm: 1
    noise: 0.03
    matrix: [[1, 0], [0, 1], [-1, 0], [0, -1]]
