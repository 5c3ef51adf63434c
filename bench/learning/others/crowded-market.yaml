# Total output moves 150 times more stiffly than the firms' shares.
game: {type: cournot, players: 150, intercept: 100, slope: 0.05, cost: {from: 10, to: 11}, capacity: 40}
feedback: {delay: {type: uniform, max: 5}, noise: {type: uniform, sigma: 0.5}}
rounds: 10000
