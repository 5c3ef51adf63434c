// Package tatonne provides a learner to embed in a control loop: an [Agent]
// picks actions from a set, and improves them from feedback that may be late,
// noisy, repeated or lost.
//
// Create one with [New], call [Agent.Act] once a round, and pass each round's
// feedback to [Agent.Observe] whenever it comes. Nothing needs tuning. With
// [Config.Limits], the agent also keeps to limits that it knows only from noisy
// readings, and with [Config.Fleet] it does so together with others.
//
// An agent runs the learners of packages learn and safe, as the simulator does.
// It has no clock, starts no goroutine and does no I/O.
package tatonne
