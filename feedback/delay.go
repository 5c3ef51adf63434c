package feedback

// A Delay describes by how many rounds messages are late; 0 is on time.
type Delay struct {
	Type        string      `json:"type"`                  // fixed, uniform, geometric, pareto, growing or replay
	Value       int         `json:"value,omitempty"`       // fixed
	Min         int         `json:"min,omitempty"`         // uniform
	Max         int         `json:"max,omitempty"`         // uniform
	Mean        float64     `json:"mean,omitempty"`        // geometric
	Shape       float64     `json:"shape,omitempty"`       // pareto
	Scale       float64     `json:"scale,omitempty"`       // pareto, growing
	Power       float64     `json:"power,omitempty"`       // growing
	Log         bool        `json:"log,omitempty"`         // growing
	Values      [][]float64 `json:"values,omitempty"`      // replay
	Synchronous bool        `json:"synchronous,omitempty"` // all players draw the same delay
}
