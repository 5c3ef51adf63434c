package gmns

import (
	"slices"
	"strings"
)

// special lists the allowed_uses that do not admit an ordinary car.
var special = []string{"walk", "w", "pedestrian", "foot", "bike", "b", "bicycle", "bus", "transit", "rail", "railway", "aeroway", "truck", "hov", "hov2", "hov3", "hov2+", "hov3+"}

// admits reports whether a link's allowed_uses let one of the classes in. They do if
// they name it, or any general use that is not another class's name.
func admits(uses, class string, classes []string) bool {
	list := strings.FieldsFunc(strings.ToLower(uses), func(r rune) bool { return strings.ContainsRune(",;| ", r) })
	return len(list) == 0 || slices.ContainsFunc(list, func(use string) bool {
		named := func(name string) bool { return strings.EqualFold(name, use) }
		return use == "all" || use == "auto" || named(class) || !slices.Contains(special, use) && !slices.ContainsFunc(classes, named)
	})
}
