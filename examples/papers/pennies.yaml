# Matching pennies: each player picks the chance of heads, and one wins what the other loses.
game:
  type: formula
  players:
    - {name: p, set: {type: box, lower: 0, upper: 1}, start: 0.8, maximize: (2 * p - 1) * (2 * q - 1)}
    - {name: q, set: {type: box, lower: 0, upper: 1}, start: 0.5, minimize: (2 * p - 1) * (2 * q - 1)}
learner:
  method: omd
  step: {scale: 0.012, power: 0.1}
rounds: 1000
