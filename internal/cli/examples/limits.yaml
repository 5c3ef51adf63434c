# Rival plants learn their outputs without crossing emission limits that they do not know.
game:
  type: formula
  params: {cost: [10, 14, 18]}
  players:
    - name: q                 # two products each
      count: 3
      size: 2
      set: {type: box, lower: 0, upper: 40}
      maximize: >-
        q[i][0] * (100 - sum(j in 0..2, q[j][0]) - cost[i]) +
        q[i][1] * (80 - sum(j in 0..2, q[j][1]) - cost[i])
      limits:
        upper: [24]           # the permit
        baseline: [5, 5]      # known to be within it
        row_norm: 1.2
        noise: 0.1            # of the meter
        matrix: [[0.9, 0.6]]  # the truth, which the plants never see
feedback:
  delay: {type: uniform, max: 9}
  noise: {type: gaussian, sigma: 1}
rounds: 20000
