# Three firms count their outputs in different units.
game:
  type: formula
  players:
    - {name: x, set: {type: box, lower: 0, upper: 10}, maximize: "x * (12 - x - y * 10 - z / 10)"}
    - {name: y, set: {type: box, lower: 0, upper: 1}, maximize: "10 * y * (11 - x - y * 10 - z / 10)"}
    - {name: z, set: {type: box, lower: 0, upper: 100}, maximize: "z / 10 * (10 - x - y * 10 - z / 10)"}
feedback: {delay: {type: fixed, value: 10}, noise: {type: gaussian, sigma: 0.2}}
rounds: 20000
