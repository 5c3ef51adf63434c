# Five firms, whose market is variationally stable, under the games paper's methods.
game:
  type: cournot
  intercept: 100
  slope: 1
  name: [A, B, C, D, E]
  cost: [10, 12, 14, 16, 18]
  capacity: 40
learner:
  method: dmd
  step: {scale: 0.3, power: 0.6}    # the sum diverges, and the sum of squares does not
feedback:
  delay: {type: uniform, max: 19}
rounds: 100000
