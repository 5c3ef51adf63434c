# A bridge closes, and some drivers have live information. How long until traffic settles?
game:
  type: traffic
  network:
    - {from: 1, to: 3, time: 4, capacity: 2500}
    - {from: 1, to: 4, time: 6, capacity: 2000}
    - {from: 2, to: 4, time: 5, capacity: 2000}
    - {from: 2, to: 5, time: 4, capacity: 2500}
    - {from: 3, to: 4, time: 3, capacity: 1500}
    - {from: 4, to: 3, time: 3, capacity: 1500}
    - {from: 4, to: 5, time: 3, capacity: 1500}
    - {from: 5, to: 4, time: 3, capacity: 1500}
    - {id: north, from: 3, to: 6, time: 8, capacity: 1400}
    - {id: middle, from: 4, to: 7, time: 4, capacity: 2400}
    - {id: south, from: 5, to: 8, time: 9, capacity: 2200}
    - {from: 6, to: 7, time: 3, capacity: 2000}
    - {from: 8, to: 7, time: 3, capacity: 2000}
    - {from: 6, to: 9, time: 6, capacity: 1500}
    - {from: 7, to: 9, time: 4, capacity: 3000}
    - {from: 8, to: 9, time: 7, capacity: 1500}
  trips:
    - {from: 1, to: 9, flow: 1900}
    - {from: 1, to: 7, flow: 900}
    - {from: 2, to: 9, flow: 1200}
    - {from: 2, to: 7, flow: 600}
  changes:                  # play starts at the equilibrium, since a change has a round
    - {link: middle, closed: true, from_round: 10}
  classes:
    - {name: live, share: 0.3, feedback: {}}    # hears of each day by the next morning
    - {name: others}                            # the rest, with the feedback below
  nodes:
    - {id: 1, x: 0, y: 3}
    - {id: 2, x: 0, y: 1}
    - {id: 3, x: 2, y: 4}
    - {id: 4, x: 2, y: 2}
    - {id: 5, x: 2, y: 0}
    - {id: 6, x: 5, y: 4}
    - {id: 7, x: 5, y: 2}
    - {id: 8, x: 5, y: 0}
    - {id: 9, x: 7, y: 2}
feedback:
  delay: {type: fixed, value: 7}
rounds: 1500
