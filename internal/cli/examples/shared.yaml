# Six chargers share a transformer with a building, and only the first reads its load.
game:
  type: formula
  params: {need: [1, 1.5, 2, 2.5, 3]}
  let:
    building: 12 + 6 * sin(2 * pi * t / 1440)   # kW; a day has 1,440 rounds
  players:
    - name: first
      set: {type: box, lower: 0, upper: 11}
      maximize: 2 * log(1 + first)
      limits:
        upper: [48]     # kW
        baseline: 0.5   # with the others' baselines, safe at any hour
        margin: 20
        row_norm: 3     # over all six chargers
        noise: 0.25     # of the meter
        readings:       # the truth, with the losses in the cables
          - building + first + sum(q) + 0.01 * (first^2 + sum(q^2))
    - name: q
      count: 5
      set: {type: box, lower: 0, upper: 11}
      maximize: need[i] * log(1 + q[i])
      limits: {baseline: 0.5}   # no sensor
  graph: {type: ring}
  links: {loss: 0.1}
feedback:
  delay: {type: fixed, value: 2}
rounds: 4320
