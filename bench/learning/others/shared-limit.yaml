# Krawczyk and Uryasev's river basin, with learned prices.
game:
  type: formula
  params: {a: [0.1, 0.12, 0.15], b: [0.01, 0.05, 0.01]}
  players:
    - name: x
      count: 3
      set: {type: box, lower: 0, upper: 100}
      minimize: x[i] * (a[i] + b[i] * x[i] - 3 + 0.01 * sum(x))
  shared:
    - 3.25 * x[0] + 1.25 * x[1] + 4.125 * x[2] <= 100
    - 2.2915 * x[0] + 1.5625 * x[1] + 2.8125 * x[2] <= 100
feedback: {delay: {type: uniform, max: 9}, noise: {type: gaussian, sigma: 0.1}}
rounds: 20000
