# One player chases the other, so play turns about the equilibrium.
game:
  type: formula
  players:
    - {name: x, size: 2, set: {type: ball, center: 0, radius: 5}, minimize: "sum((x - 1)^2) / 2 - 3 * dot(x, y)"}
    - {name: y, size: 2, set: {type: box, lower: -4, upper: 4}, minimize: "sum((y - 2)^2) / 2 + 3 * dot(x, y)"}
feedback: {delay: {type: uniform, max: 9}, noise: {type: gaussian, sigma: 1}}
rounds: 20000
