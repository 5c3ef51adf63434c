# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.3.
# Three players with quadratic costs.
game:
  type: formula
  params:
    A1: [[20, 5, 3], [5, 5, -5], [3, -5, 15]]
    B1: [[-6, 10, 11, 20], [10, -4, -17, 9], [15, 8, -22, 21]]
    b1: [1, -1, 1]
    A2: [[11, -1], [-1, 9]]
    B2: [[20, 1, -3, 12, 1], [10, -4, 8, 16, 21]]
    b2: [1, 0]
    A3: [[48, 39], [39, 53]]
    B3: [[10, -2, 22, 12, 16], [9, 19, 21, -4, 20]]
    b3: [-1, 2]
  players:
    - name: x
      size: 3
      set: {type: box, lower: -10, upper: 10}
      minimize: dot(x, dot(A1, x) / 2 + dot(B1, [y[0], y[1], z[0], z[1]]) + b1)
      constraints:
        - sum(x) <= 20
        - x[0] + x[1] - x[2] <= y[0] - z[1] + 5
    - name: y
      size: 2
      set: {type: box, lower: -10, upper: 10}
      minimize: dot(y, dot(A2, y) / 2 + dot(B2, [x[0], x[1], x[2], z[0], z[1]]) + b2)
      constraints:
        - y[0] - y[1] <= x[1] + x[2] - z[0] + 7
    - name: z
      size: 2
      set: {type: box, lower: -10, upper: 10}
      minimize: dot(z, dot(A3, z) / 2 + dot(B3, [x[0], x[1], x[2], y[0], y[1]]) + b3)
      constraints:
        - z[1] <= x[0] + x[2] - y[0] + 4
