// Package safe lets a fleet of agents minimise the sum of their losses without
// crossing limits A·x + offset ≤ upper whose rows none of them knows.
//
// A [Plan] holds what the whole fleet knows in advance. Each [Member] is a state
// machine: it plays, takes in gradients and noisy readings of the limits, and
// exchanges a [Message] with its neighbours. It has no clock and does no I/O, so a
// simulator and a server can host the same code.
//
// With probability 1 − [Limits].Risk, no action of any member in any round is
// unsafe. That rests on limits that are linear and constant, on noise that is
// sub-Gaussian at the declared level, and on losses and delays that do not depend
// on that noise. Members retreat, and say so, when readings contradict it.
package safe
