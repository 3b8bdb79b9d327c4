// Package english holds the grammar that findings, plans and screens share.
package english

import "strconv"

// Count puts a number before a noun whose plural takes an s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
