# Three firms run five plants on a three-bus grid for six hours, with ramps and line limits.
game:
  type: formula
  params:
    cost: [8, 27, 38, 30, 60]
    capacity: [300, 600, 500, 200, 300]
    ramp: [300, 40, 150, 100, 300]
    bus: [0, 0, 1, 1, 2]
    carbon: [0, 0.9, 0.4, 0.5, 0.7]
    tax: 0
    intercept: [90, 100, 150, 190, 160, 110]   # of each hour's demand, all of it at bus 2
    slope: 0.1
    shift: [[0.333, -0.333, 0], [0.667, 0.333, 0], [0.333, 0.667, 0]]   # each line's share of each bus's output
    rating: [300, 400, 500]
  let:
    supply: "[sum(u in 0..len(g) - 1 if bus[u] == n, g[u]) for n in 0..2]"
    price: intercept - slope * sum(u in 0..len(g) - 1, g[u])
    flow: dot(shift, supply)
  players:
    - name: g                 # a row for each plant, and a number for each hour
      size: 6
      labels: [Gorge hydro, Valley coal, Harbour gas, Quay gas, City peaker]
      owner: [Northern, Inland, Coastal, Northern, Coastal]
      set: {type: box, lower: 0, upper: "capacity[i]"}
      maximize: sum((price - cost[i] - tax * carbon[i]) * g[i])
      constraints:
        ramp: -ramp[i] <= g[i][1..5] - g[i][0..4] <= ramp[i]
  shared:
    lines: -rating[l] <= flow[l] <= rating[l] for l in 0..2
  outputs:
    price: price
    flow: flow
    emissions: sum(dot(carbon, g))
feedback:
  delay: {type: uniform, max: 5}
  noise: {type: gaussian, sigma: 1}
