// Package safe lets agents minimise their losses without crossing limits that they know
// only from noisy readings, and that may bend and drift. They may be alone, a fleet with
// like plants of their own, or the owners of one shared plant.
//
// A [Plan] holds what is known in advance. Each [Member] is a state machine: it plays,
// takes in gradients and readings, and exchanges a [Message] with its neighbours. It has
// no clock and does no I/O, so a simulator and a server can host the same code.
//
// With probability 1 − [Limits].Risk, no action of any member in any round is unsafe, if
// the limits are linear and constant or keep their declared drift and curvature.
// docs/safety.md has the proofs, and what members do where nothing is declared.
package safe
