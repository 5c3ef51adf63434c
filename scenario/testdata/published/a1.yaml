# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.1.
# Ten users share a buffer, and the first may overfill it.
game:
  type: formula
  let:
    total: first + sum(x)
  players:
    - {name: first, set: {type: box, lower: 0.3, upper: 0.5}, maximize: first / total * (1 - total)}
    - name: x
      count: 9
      set: {type: box, lower: 0.01, upper: inf}
      maximize: x[i] / total * (1 - total)
      constraints: [total <= 1]
