# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.11.
# Two players with one shared constraint.
game:
  type: formula
  params: {aim: [1, 0.5]}
  players:
    - {name: x, count: 2, set: {type: box, lower: -inf, upper: inf}, minimize: "(x[i] - aim[i])^2"}
  shared: [sum(x) <= 1]
