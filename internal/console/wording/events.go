package wording

import "strings"

// Event returns the headline of a history line. An unknown one is its name, with spaces for underscores.
func Event(what string) Text {
	if headline, ok := events[what]; ok {
		return headline
	}
	name := strings.ReplaceAll(what, "_", " ")
	return T(name, name)
}

var events = map[string]Text{}
