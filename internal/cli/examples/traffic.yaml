# Commuters cross a river by two bridges, learning from late and noisy travel times.
game:
  type: traffic
  network:                  # or the path of a TNTP file, as for trips and nodes
    # A link takes time * (1 + b * (flow / capacity)^power); b is 0.15 and power 4 unless given.
    - {from: 1, to: 3, time: 4, capacity: 2500}
    - {from: 1, to: 4, time: 7, capacity: 1500}
    - {from: 2, to: 3, time: 8, capacity: 1500}
    - {from: 2, to: 4, time: 3, capacity: 2500}
    - {from: 3, to: 5, time: 5, capacity: 1200}    # the north bridge
    - {from: 4, to: 6, time: 6, capacity: 2400}    # the south bridge
    - {from: 5, to: 6, time: 3, capacity: 1000}
    - {from: 6, to: 5, time: 3, capacity: 1000}
    - {from: 5, to: 7, time: 4, capacity: 2000}
    - {from: 6, to: 7, time: 5, capacity: 2000}
  trips:
    - {from: 1, to: 7, flow: 2400}
    - {from: 1, to: 6, flow: 400}
    - {from: 2, to: 7, flow: 1200}
    - {from: 2, to: 5, flow: 600}
  nodes:                    # optional: positions for a map
    - {id: 1, x: 0, y: 2}
    - {id: 2, x: 0, y: 0}
    - {id: 3, x: 2, y: 2}
    - {id: 4, x: 2, y: 0}
    - {id: 5, x: 4, y: 2}
    - {id: 6, x: 4, y: 0}
    - {id: 7, x: 6, y: 1}
feedback:
  delay: {type: uniform, max: 9}
  noise: {type: gaussian, sigma: 0.5}
rounds: 10000
