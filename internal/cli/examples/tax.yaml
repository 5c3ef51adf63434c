# Choose a carbon tax for the welfare that follows: try `tatonne design`.
game:
  type: formula
  params: {cost: [10, 20, 30], carbon: [1, 0.5, 0], tax: 0, damage: 40}
  let:
    price: 100 - sum(q)
  players:
    - name: q
      labels: [coal, gas, wind]
      set: {type: box, lower: 0, upper: 50}
      maximize: q[i] * (price - cost[i] - tax * carbon[i])
  outputs:
    price: price
    emissions: dot(carbon, q)
    welfare: 100 * sum(q) - sum(q)^2 / 2 - dot(cost, q) - damage * emissions
design:
  choose: {tax: {lower: 0, upper: 60}}
  maximize: welfare
