# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.16.
# Five firms with a cap on their total, which is 75, 100, 150 or 200.
game:
  type: formula
  params:
    cost: [10, 8, 6, 4, 2]
    beta: [1.2, 1.1, 1, 0.9, 0.8]
    cap: 75
  let:
    price: (5000 / sum(x))^(1 / 1.1)
  players:
    - name: x
      count: 5
      set: {type: box, lower: 0, upper: inf}
      maximize: x[i] * (price - cost[i]) - beta[i] / (beta[i] + 1) * 5^(-1 / beta[i]) * x[i]^(1 + 1 / beta[i])
  shared: [sum(x) <= cap]
