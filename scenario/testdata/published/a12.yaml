# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.12.
# A duopoly.
game:
  type: formula
  players:
    - {name: x, count: 2, set: {type: box, lower: -10, upper: 10}, minimize: "x[i] * (sum(x) - 16)"}
