# Demand never stops moving. Distance is to the last round's equilibrium.
game:
  type: formula
  params: {c: [10, 13, 16, 19]}
  players:
    - name: q
      count: 4
      set: {type: box, lower: 0, upper: 60}
      maximize: q[i] * (100 + 15 * sin(t / 1500) - sum(q) - c[i])
feedback: {delay: {type: uniform, max: 9}, noise: {type: gaussian, sigma: 1}}
rounds: 20000
