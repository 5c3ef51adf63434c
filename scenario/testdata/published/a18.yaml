# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.18.
# Two firms of two plants sell at three nodes, whose prices may differ by 1.
game:
  type: formula
  params:
    intercept: [40, 35, 32]
    demand: [500, 400, 600]
    capacity: [100, 50, 100, 50]
  let:
    price: intercept * (1 - sum(j in 0..3, x[j]) / demand)
  players:
    - name: x
      size: 3
      owner: [a, a, b, b]
      set: {type: budget, total: "capacity[i]"}
      maximize: dot(price - 15, x[i])
  shared:
    arbitrage: -1 <= price[j] - price[k] <= 1 for j in 0..1, k in j + 1..2
