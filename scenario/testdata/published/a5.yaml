# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.5.
# A monotone game.
game:
  type: formula
  params:
    A1: [[20, 6, 0], [6, 6, -1], [0, -1, 8]]
    B1: [[-1, -2, -4, -3], [0, -3, 0, -4], [0, 1, 9, 6]]
    b1: [1, -1, 1]
    A2: [[11, 1], [1, 7]]
    B2: [[-1, 0, 0, -7, 4], [-2, -3, 1, 4, 11]]
    b2: [1, 0]
    A3: [[28, 14], [14, 29]]
    B3: [[-4, 0, 9, -7, 4], [-3, -4, 6, 4, 11]]
    b3: [-1, 2]
  players:
    - name: x
      size: 3
      set: {type: box, lower: 0, upper: 10}
      minimize: dot(x, dot(A1, x) / 2 + dot(B1, [y[0], y[1], z[0], z[1]]) + b1)
      constraints:
        - sum(x) <= 20
        - x[0] + x[1] - x[2] <= y[0] - z[1] + 5
    - name: y
      size: 2
      set: {type: box, lower: 0, upper: 10}
      minimize: dot(y, dot(A2, y) / 2 + dot(B2, [x[0], x[1], x[2], z[0], z[1]]) + b2)
      constraints:
        - y[0] + y[1] <= x[1] + x[2] - z[0] + 7
    - name: z
      size: 2
      set: {type: box, lower: 0, upper: 10}
      minimize: dot(z, dot(A3, z) / 2 + dot(B3, [x[0], x[1], x[2], y[0], y[1]]) + b3)
      constraints:
        - z[1] <= x[0] + x[2] - y[0] + 4
