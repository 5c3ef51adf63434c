package spelling

import (
	"fmt"
	"slices"
	"strings"
)

// List names the first few of some items.
func List(items []int, name func(int) string) string {
	const most = 6
	var names []string
	for k, item := range items {
		if len(names) == most {
			return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(items)-k)
		}
		if !slices.Contains(names, name(item)) {
			names = append(names, name(item))
		}
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
