# Nine messages in ten are lost, and noise grows with the gradient.
game: {type: kelly, players: 6, resources: 3, gain: {from: 2, to: 5}, budget: 2, supply: {from: 2, to: 6}, barrier: 0.5}
feedback: {delay: {type: pareto, shape: 1.1, scale: 3}, noise: {type: gaussian, sigma: 0.5, relative: true}, loss: 0.9}
rounds: 20000
