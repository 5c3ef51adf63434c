# Three plants share a load, without overloading lines whose sensitivities are unknown.
fleet:
  agents: 3
  size: 3
  graph: {type: complete}
  set: {type: simplex, total: 100}   # the outputs, in MW, must meet the load
  loss:
    type: quadratic                  # the cost of an hour
    hessian: [0.1, 0.2, 0.1]
    linear: [10, 20, 35]
  limits:
    upper: [30, 45]                  # the ratings of two lines
    baseline: [20, 20, 60]           # today's dispatch
    row_norm: 1
    noise: 0.5
    matrix: [[0.6, 0.1, 0], [0.4, 0.7, 0.1]]
feedback:
  delay: {type: fixed, value: 2}
  loss: 0.1
rounds: 10000
