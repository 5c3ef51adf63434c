# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.17.
# Two players with two shared constraints.
game:
  type: formula
  players:
    - name: x
      size: 2
      set: {type: box, lower: 0, upper: inf}
      minimize: x[0]^2 + x[0] * x[1] + x[1]^2 + sum(x) * y - 25 * x[0] - 38 * x[1]
    - {name: y, set: {type: box, lower: 0, upper: inf}, minimize: y^2 + sum(x) * y - 25 * y}
  shared:
    - x[0] + 2 * x[1] - y <= 14
    - 3 * x[0] + 2 * x[1] + y <= 30
