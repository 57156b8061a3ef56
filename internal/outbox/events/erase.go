package events

import "encoding/json"

// WithoutEmail returns an event's body as it would be for a learner who has no email.
func WithoutEmail(stored string) (string, error) {
	var body eventBody
	if err := json.Unmarshal([]byte(stored), &body); err != nil || body.Data.Email == "" {
		return stored, err
	}
	body.Data.Email = ""
	text, err := json.Marshal(body)
	return string(text), err
}
