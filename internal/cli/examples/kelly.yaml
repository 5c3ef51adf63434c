# Six bidders share three resources in proportion to their bids; a tenth of the feedback is lost.
game:
  type: kelly
  players: 6
  gain: {from: 1, to: 2}    # what a unit won is worth to each bidder
  budget: 1
  supply: [2, 3, 4]
  barrier: 1                # the seller's own bid on each resource
feedback:
  delay: {type: geometric, mean: 5}
  noise: {type: gaussian, sigma: 0.05}
  loss: 0.1
rounds: 20000
