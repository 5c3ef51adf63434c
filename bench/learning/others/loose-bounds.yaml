# A capacity that says nothing about the size of the outputs.
game: {type: cournot, players: 8, intercept: 60, slope: 0.5, cost: {from: 5, to: 12}, capacity: 1e9}
feedback: {delay: {type: geometric, mean: 6}, noise: {type: gaussian, sigma: 2}}
rounds: 20000
