package chaos

import (
	"encoding/json"
	"maps"
	"net/http"
	"sync"

	"github.com/sekali-dev/sekali/internal/dev/sim"
)

const maxEventBytes = 64 << 10

// event is what the checker needs of one.
type event struct {
	Type string `json:"type"`
	Data struct {
		EnrollmentID string `json:"enrollment_id"`
		LearnerID    string `json:"learner_id"`
		CourseID     string `json:"course_id"`
	} `json:"data"`
}

// platform receives events. As a real one should, it drops repeats by their id.
type platform struct {
	faults sim.Faults

	mu     sync.Mutex
	events map[string]event
}

func (p *platform) receive(w http.ResponseWriter, r *http.Request) {
	var e event
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxEventBytes)).Decode(&e); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.events == nil {
		p.events = map[string]event{}
	}
	p.events[r.Header.Get("Webhook-Id")] = e
}

func (p *platform) received() map[string]event {
	p.mu.Lock()
	defer p.mu.Unlock()
	return maps.Clone(p.events)
}
