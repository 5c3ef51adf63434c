# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.14.
# Ten like users share a buffer.
game:
  type: formula
  players:
    - {name: x, count: 10, set: {type: box, lower: 0.01, upper: inf}, maximize: "x[i] / sum(x) * (1 - sum(x))"}
  shared: [sum(x) <= 1]
