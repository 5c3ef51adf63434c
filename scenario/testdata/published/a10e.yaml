# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.10e.
# An Arrow-Debreu economy of 7 firms, 40 consumers of two kinds, and 12 goods.
game:
  type: formula
  params:
    kind: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1]
    endowment: [[2, 3, 4, 1, 6, 1, 3, 6, 2, 10, 3, 4], [6, 5, 4, 3, 2, 8, 4, 6, 2, 0, 6, 0]]
    a: [[1, 2, 4, 6, 8, 7, 8, 10, 1, 5, 2, 4], [10, 6, 4, 10, 1, 2, 6, 4, 9, 4, 5, 1]]
    b: [[50, 60, 70, 60, 60, 50, 50, 80, 60, 70, 70, 80], [50, 60, 50, 70, 70, 60, 50, 50, 80, 50, 60, 70]]
  let:
    number: i + 8
    owned: endowment[kind[i]]
  players:
    - name: y
      count: 7
      size: 12
      set: {type: box, lower: 0, upper: inf}
      maximize: dot(p, y[i])
      constraints: ["sum(y[i]^2) <= 10 * (i + 1)"]
    - name: x
      count: 40
      size: 12
      set: {type: box, lower: 0, upper: inf}
      maximize: sum((a[kind[i]] + number) * log(x[i] + b[kind[i]] + (2 - kind[i]) * number))
      constraints:
        budget: dot(p, x[i] - owned) <= 0
    - name: p
      size: 12
      set: {type: simplex}
      maximize: dot(p, sum(j in 0..39, x[j] - endowment[kind[j]]) - sum(j in 0..6, y[j]))
