# Three firms with payoffs written as formulas share a cap on output, which gets a price.
game:
  type: formula
  params: {c: [10, 8, 6]}
  players:
    - name: q               # a family q[0], q[1], q[2]; i is the player's own index
      count: 3
      set: {type: box, lower: 0, upper: 100}
      maximize: q[i] * (100 - sum(q) - c[i])
  shared: ["sum(q) <= 60"]
feedback:
  delay: {type: uniform, max: 5}
  noise: {type: gaussian, sigma: 1}
