# Facchinei and Kanzow, "Penalty methods for the solution of generalized Nash equilibrium problems", A.8.
# Its equilibria are (a, 1 - a, 1.5 a), for a from 1/2 to 2/3.
game:
  type: formula
  players:
    - {name: x, set: {type: box, lower: 0, upper: inf}, maximize: x, constraints: [z <= x + y <= 1]}
    - {name: y, set: {type: box, lower: 0, upper: inf}, minimize: (y - 0.5)^2, constraints: [z <= x + y <= 1]}
    - {name: z, set: {type: box, lower: 0, upper: 2}, minimize: (z - 1.5 * x)^2}
