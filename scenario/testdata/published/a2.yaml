# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.2.
# The same buffer, with two kinds of payoff; users 4 and 5 must keep it nearly full.
game:
  type: formula
  params:
    power: [1, 2, 2, 2, 2, 1, 1, 1, 1, 1]
  let:
    room: 1 - sum(x)
  players:
    - name: x
      count: 10
      set:
        type: box
        lower: [0.3, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01, 0.01]
        upper: [0.5, inf, inf, inf, inf, inf, inf, inf, 0.06, 0.05]
      maximize: x[i] / sum(x) * room^power[i]
      constraints:
        most: sum(x) <= 1 if i > 0
        least: sum(x) >= 0.99 if i >= 4 and i <= 5
