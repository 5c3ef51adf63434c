# Two carriers split their loads over roads that slow as they fill.
game:
  type: congestion
  model: atomic             # or wardrop, where each load is many small drivers
  resources:                # the cost at load w is c0 + c1 w + c2 w^2 ...
    bridge: [1, 1]
    tunnel: [2, 0.5]
    ring: [0.5, 0, 0.3]
  players:
    - {load: 2, routes: [[bridge], [tunnel]]}
    - {load: 3, routes: [[bridge], [tunnel], [ring]]}
feedback:
  delay: {type: pareto, shape: 1.5, scale: 2}
  noise: {type: gaussian, sigma: 0.1}
rounds: 10000
