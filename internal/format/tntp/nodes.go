package tntp

import "github.com/tatonne/tatonne/game/traffic"

// ReadNodes sets the nodes' positions.
func (d *Data) ReadNodes(f File) error {
	s := newScanner(f)
	read := &source{name: f.Name}
	d.Locate("nodes", read.place)
	var rows shape
	for s.next() {
		if isOrigin(s.fields) || s.tags["NUMBER OF LINKS"].line > 0 {
			s.fail("this is a network or trips file; a nodes file has the columns node, x and y")
		}
		if rows.admits(s, "node", "x", "y") {
			node := traffic.Node{ID: s.node("the node", s.fields[0]), X: s.number("x", s.fields[1]), Y: s.number("y", s.fields[2])}
			d.Nodes, read.lines = append(d.Nodes, node), append(read.lines, int32(s.line))
		}
	}
	if len(d.Nodes) == 0 {
		s.fail("there are no nodes; expected rows of node, x and y")
	}
	return s.err
}
