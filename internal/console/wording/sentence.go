package wording

// Sentence says one of the service's messages in l. An unknown one is returned as it is.
func Sentence(l Language, message string) (said string, known bool) { return message, false }
