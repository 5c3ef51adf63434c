# Rock, paper, scissors with a double stake on rock's wins, where plain gradient play circles for ever.
game:
  type: finite
  payoffs:                  # the first player picks the row in both
    - [[0, -1, 2], [1, 0, -1], [-2, 1, 0]]
    - [[0, 1, -2], [-1, 0, 1], [2, -1, 0]]
feedback:
  delay: {type: fixed, value: 2}
