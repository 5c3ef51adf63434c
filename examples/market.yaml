# Three owners of six invented plants learn how much to generate. Each hears only of
# its own marginal profit: up to 19 rounds late, with noise, and sometimes never.
game:
  type: cournot
  intercept: 160   # the price is intercept - slope * total output
  slope: 0.1
  name: {file: plants.csv, column: name}
  owner: {file: plants.csv, column: owner}
  cost: {file: plants.csv, column: cost}
  quadratic_cost: {file: plants.csv, column: quadratic_cost}
  capacity: {file: plants.csv, column: capacity}
feedback:
  delay: {type: uniform, max: 19}
  noise: {type: gaussian, sigma: 2}
  loss: 0.1
rounds: 20000
