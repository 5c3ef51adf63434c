# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.10a.
# An Arrow-Debreu economy of 2 firms, 5 consumers of two kinds, and 3 goods.
game:
  type: formula
  params:
    kind: [0, 0, 1, 1, 1]
    endowment: [[2, 3, 4], [6, 5, 4]]
    b: [[30, 30, 30], [30, 30, 30]]
    Q:
      - [6, -2, 5]
      - [-2, 6, -7]
      - [5, -7, 20]
      - [6, 1, 0]
      - [1, 7, -5]
      - [0, -5, 7]
  let:
    number: i + 3
    owned: endowment[kind[i]]
  players:
    - name: y
      count: 2
      size: 3
      set: {type: box, lower: 0, upper: inf}
      maximize: dot(p, y[i])
      constraints: ["sum(y[i]^2) <= 10 * (i + 1)"]
    - name: x
      count: 5
      size: 3
      set: {type: box, lower: 0, upper: inf}
      maximize: dot(x[i], b[kind[i]] + (1 + kind[i]) * number - dot(Q[3 * kind[i]..3 * kind[i] + 2], x[i]) / 2)
      constraints:
        budget: dot(p, x[i] - owned) <= 0
    - name: p
      size: 3
      set: {type: simplex}
      maximize: dot(p, sum(j in 0..4, x[j] - endowment[kind[j]]) - sum(j in 0..1, y[j]))
