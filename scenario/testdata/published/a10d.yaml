# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.10d.
# An Arrow-Debreu economy of 6 firms, 30 consumers of two kinds, and 10 goods.
game:
  type: formula
  params:
    kind: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    endowment: [[2, 3, 4, 1, 6, 1, 3, 6, 2, 10], [6, 5, 4, 3, 2, 8, 4, 6, 2, 0]]
    a: [[1, 2, 4, 6, 8, 7, 8, 10, 1, 5], [10, 6, 4, 10, 1, 2, 6, 4, 9, 4]]
    b: [[50, 60, 70, 60, 60, 50, 50, 80, 60, 70], [50, 60, 50, 70, 70, 60, 50, 50, 80, 50]]
  let:
    number: i + 7
    owned: endowment[kind[i]]
  players:
    - name: y
      count: 6
      size: 10
      set: {type: box, lower: 0, upper: inf}
      maximize: dot(p, y[i])
      constraints: ["sum(y[i]^2) <= 10 * (i + 1)"]
    - name: x
      count: 30
      size: 10
      set: {type: box, lower: 0, upper: inf}
      maximize: sum((a[kind[i]] + number) * log(x[i] + b[kind[i]] + (2 - kind[i]) * number))
      constraints:
        budget: dot(p, x[i] - owned) <= 0
    - name: p
      size: 10
      set: {type: simplex}
      maximize: dot(p, sum(j in 0..29, x[j] - endowment[kind[j]]) - sum(j in 0..5, y[j]))
