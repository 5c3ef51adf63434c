# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.13.
# Three polluters on a river, with two stations that measure it.
game:
  type: formula
  params:
    linear: [0.1, 0.12, 0.15]
    quadratic: [0.01, 0.05, 0.01]
    emission: [0.5, 0.25, 0.75]
    decay: [[6.5, 5, 5.5], [4.583, 6.25, 3.75]]
  players:
    - name: x
      count: 3
      set: {type: box, lower: 0, upper: inf}
      maximize: x[i] * (3 - 0.01 * sum(x) - linear[i] - quadratic[i] * x[i])
  shared:
    stations: dot(decay, emission * x) <= 100
