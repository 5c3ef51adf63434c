# A generalized Nash game: no firm may hold over 40% of the market, so its limit depends on its rivals.
game:
  type: formula
  params:
    cost: [5, 20, 30]
    most: 0.4
  let:
    price: 100 - sum(q)
  players:
    - name: q
      labels: [Leader, Follower, Entrant]
      set: {type: box, lower: 0, upper: 100}
      maximize: q[i] * (price - cost[i])
      constraints:
        share: q[i] <= most * sum(q)   # each firm has a multiplier of its own, which its rivals do not pay
  outputs:
    price: price
    shares: q / sum(q)
feedback:
  delay: {type: uniform, max: 5}
  noise: {type: gaussian, sigma: 1}
