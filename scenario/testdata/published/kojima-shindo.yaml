# The complementarity problem of Kojima and Shindo: x >= 0, F(x) >= 0, x F(x) = 0.
game:
  type: formula
  players:
    - name: x
      size: 4
      set: {type: box, lower: 0, upper: inf}
      gradient: >-
        -[3 * x[0]^2 + 2 * x[0] * x[1] + 2 * x[1]^2 + x[2] + 3 * x[3] - 6,
          2 * x[0]^2 + x[0] + x[1]^2 + 10 * x[2] + 2 * x[3] - 2,
          3 * x[0]^2 + x[0] * x[1] + 2 * x[1]^2 + 2 * x[2] + 9 * x[3] - 9,
          x[0]^2 + 3 * x[1]^2 + 2 * x[2] + 3 * x[3] - 3]
