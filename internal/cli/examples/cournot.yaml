# Three firms choose their output from late, noisy signals of profit.
game:
  type: cournot
  intercept: 100        # the price is intercept - slope * total output
  slope: 1
  name: [Alder, Birch, Cedar]
  cost: [10, 20, 30]
  capacity: 50
feedback:
  delay: {type: uniform, max: 19}
  noise: {type: gaussian, sigma: 1}
rounds: 10000
