package feedback

// Noise describes what is added to each number of a message.
type Noise struct {
	Type     string  `json:"type"`               // gaussian, uniform or student
	Sigma    float64 `json:"sigma"`              // the standard deviation
	Freedom  float64 `json:"freedom,omitempty"`  // student: the degrees of freedom, above 2
	Relative bool    `json:"relative,omitempty"` // multiply by the size of the value
}
