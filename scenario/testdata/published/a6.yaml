# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.6.
# Nonlinear constraints that depend on rivals.
# The point printed there is not an equilibrium of this statement of it: x gains by lowering x[1].
game:
  type: formula
  params:
    A1: [[20, 5, 3], [5, 5, -5], [3, -5, 15]]
    B1: [[-2, 0, 1, 2], [1, -4, -7, 9], [3, 8, 22, 21]]
    b1: [1, -2, -3]
    A2: [[11, -1], [-1, 9]]
    B2: [[-2, 1, -3, 12, -1], [0, -4, 8, 16, 21]]
    b2: [1, 2]
    A3: [[48, 39], [39, 53]]
    B3: [[1, -7, 22, -12, 16], [2, -9, 21, 1, 21]]
    b3: [1, -2]
  players:
    - name: x
      size: 3
      set: {type: box, lower: 1, upper: 10}
      minimize: dot(x, dot(A1, x) / 2 + dot(B1, [y[0], y[1], z[0], z[1]]) + b1) + sum((x[0..1] * y)^2) / 2
      constraints:
        - sum(x) <= 20
        - x[0] + x[1] - x[2] <= y[0] - z[1] + 3.7
        - x[0]^4 + z[0] * x[1] <= y[0] + 2
    - name: y
      size: 2
      set: {type: box, lower: 1, upper: 10}
      minimize: dot(y, dot(A2, y) / 2 + dot(B2, [x[0], x[1], x[2], z[0], z[1]]) + b2) + (y[0] * z[0])^2 / 2
      constraints:
        - y[0] - y[1] <= x[1] + x[2] - z[0] + 7
        - (y[0] - 2)^2 + y[1]^2 <= x[0]^2 + 0.75
    - name: z
      size: 2
      set: {type: box, lower: 1, upper: 10}
      minimize: dot(z, dot(A3, z) / 2 + dot(B3, [x[0], x[1], x[2], y[0], y[1]]) + b3) + (z[1] * x[0])^2 / 2
      constraints:
        - z[1] <= x[0] + x[2] - y[0] + 4
        - 2 * z[0]^2 - (z[1] - 2)^2 <= y[0] * z[0] + 1.5
