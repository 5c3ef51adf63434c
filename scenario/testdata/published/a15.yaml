# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.15.
# Three firms own six generators.
game:
  type: formula
  params:
    quadratic: [0.04, 0.035, 0.125, 0.0166, 0.05, 0.05]
    linear: [2, 1.75, 1, 3.25, 3, 3]
  players:
    - name: x
      owner: [a, b, b, c, c, c]
      set: {type: box, lower: 0, upper: [80, 80, 50, 55, 30, 40]}
      maximize: x[i] * (378.4 - 2 * sum(x) - quadratic[i] / 2 * x[i] - linear[i])
