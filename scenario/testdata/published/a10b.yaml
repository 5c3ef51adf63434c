# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.10b.
# An Arrow-Debreu economy of 4 firms, 20 consumers of two kinds, and 5 goods.
game:
  type: formula
  params:
    kind: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    endowment: [[2, 3, 4, 1, 6], [6, 5, 4, 3, 2]]
    a: [[1, 2, 4, 6, 8], [10, 6, 4, 10, 1]]
    b: [[20, 30, 30, 40, 50], [50, 40, 30, 20, 20]]
  let:
    number: i + 5
    owned: endowment[kind[i]]
  players:
    - name: y
      count: 4
      size: 5
      set: {type: box, lower: 0, upper: inf}
      maximize: dot(p, y[i])
      constraints: ["sum(y[i]^2) <= 10 * (i + 1)"]
    - name: x
      count: 20
      size: 5
      set: {type: box, lower: 0, upper: inf}
      maximize: sum((a[kind[i]] + number) * log(x[i] + b[kind[i]] + (2 - kind[i]) * number))
      constraints:
        budget: dot(p, x[i] - owned) <= 0
    - name: p
      size: 5
      set: {type: simplex}
      maximize: dot(p, sum(j in 0..19, x[j] - endowment[kind[j]]) - sum(j in 0..3, y[j]))
