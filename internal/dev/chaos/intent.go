package chaos

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// clientTimeout is shorter than a freeze, so a retry can overtake its original.
	clientTimeout = 2500 * time.Millisecond
	retryPause    = 200 * time.Millisecond
	// patience outlasts the lock that a killed instance leaves on a key.
	patience = 30 * time.Second
	// maxPolls is how often a client asks again after a 202 that gives it nothing to do.
	maxPolls = 2
)

// The kinds of intent.
const (
	byCard    = "card"
	byQRIS    = "qris"
	byPage    = "hosted page"
	byBalance = "balance"
	cancel    = "cancel"
	refund    = "refund"
	credit    = "credit"
	transfer  = "transfer"
	message   = "message"
	grant     = "grant"
	move      = "move access"
	setLimit  = "set a seat limit"
)

type object = map[string]any

// intent is one thing that one user wants done once, and all that they were told.
type intent struct {
	kind       string
	owner, key string
	role       string
	method     string
	path       string
	body       object
	cents      int64
	// feeCents is what the payer gave beyond that, or was let off.
	feeCents int64
	// purchase is what an order is for, and switches is how many orders its buyer has
	// left behind.
	purchase *purchase
	switches int
	// outlivedItsSuccessor says that the order could still be paid once it was replaced.
	outlivedItsSuccessor bool
	// about is the enrollment that a refund, a cancellation or a move is for.
	about string
	// until is the end of access that a grant or a move asks for.
	until time.Time
	// seats is the limit that is asked for the course that about then names.
	seats int64
	// to is the account that a credit or a transfer is for.
	to string
	// twins sends it to two instances at once. A quitter tries once and walks away.
	twins, quitter bool

	mu      sync.Mutex
	answers []answer
}

// answer is one reply. Its HTTP status is zero if none came.
type answer struct {
	HTTP          int     `json:"-"`
	ID            string  `json:"id"`
	Code          string  `json:"code"`
	Retry         string  `json:"retry"`
	PaymentStatus string  `json:"payment_status"`
	Provider      string  `json:"provider"`
	NextAction    *action `json:"next_action"`
	Account       string  `json:"account"`
	EnrollmentID  string  `json:"enrollment_id"`
	CourseID      string  `json:"course_id"`
	at            time.Time
}

type action struct {
	URL string `json:"url"`
}

func (a answer) acknowledged() bool { return a.HTTP/100 == 2 }

// unknown reports whether the answer leaves the intent's fate open.
func (a answer) unknown() bool {
	return a.HTTP == 0 || a.HTTP >= http.StatusInternalServerError || a.Code == "request_in_progress"
}

func (a answer) String() string {
	if a.HTTP == 0 {
		return "no reply"
	}
	if a.Code == "" {
		return fmt.Sprint(a.HTTP)
	}
	return fmt.Sprint(a.HTTP, " ", a.Code)
}

func (it *intent) String() string {
	return fmt.Sprintf("%s by %s under key %s, told %v", it.kind, it.owner, it.key, it.answers)
}

// pursue sends the intent, under its one key, until it has a final answer.
func (c *crowd) pursue(ctx context.Context, it *intent, random *rand.Rand) answer {
	first := random.IntN(len(c.instances))
	var twin sync.WaitGroup
	defer twin.Wait()
	if it.twins {
		twin.Go(func() { c.retry(ctx, it, first+1) })
	}
	return c.retry(ctx, it, first)
}

func (c *crowd) retry(ctx context.Context, it *intent, turn int) answer {
	ctx, stop := context.WithTimeout(ctx, patience)
	defer stop()
	instances := c.instances
	if it.kind == byQRIS {
		instances = slices.DeleteFunc(slices.Clone(instances), func(in *instance) bool { return in.gateway == "stripe" })
	}
	for polls, wait := 0, retryPause; ; turn, wait = turn+1, min(2*wait, time.Second) {
		a := c.send(ctx, it, instances, turn)
		it.mu.Lock()
		it.answers = append(it.answers, a)
		it.mu.Unlock()
		again := a.unknown()
		if a.HTTP == http.StatusAccepted && a.NextAction == nil {
			polls++
			again = polls <= maxPolls
		}
		if !again || it.quitter || !pause(ctx, wait) {
			return a
		}
	}
}

func (c *crowd) send(ctx context.Context, it *intent, instances []*instance, turn int) (a answer) {
	if c.lines.Acquire(ctx, 1) != nil {
		return answer{}
	}
	defer c.lines.Release(1)
	// As a load balancer would, pass over an instance that holds half the lines.
	// Otherwise every client would soon be waiting for the one that is frozen.
	to := instances[turn%len(instances)]
	if to.waiting.Load() > int64(c.Clients/2) {
		to = instances[(turn+1)%len(instances)]
	}
	to.waiting.Add(1)
	defer to.waiting.Add(-1)
	var body []byte
	if it.body != nil {
		// Strings and integers always encode.
		body, _ = json.Marshal(it.body)
	}
	request, err := http.NewRequestWithContext(ctx, it.method, "http://"+to.Address+it.path, bytes.NewReader(body))
	if err != nil {
		return answer{}
	}
	var roles []string
	if it.role != "" {
		roles = []string{it.role}
	}
	request.Header.Set("Authorization", "Bearer "+tokens.Mint(it.owner, time.Now().Add(time.Hour), roles...))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Idempotency-Key", it.key)
	// Without this, net/http would resend by itself, and that attempt would go unnoted.
	request.GetBody = nil
	response, err := c.client.Do(request)
	if err != nil {
		return answer{}
	}
	defer func() { _ = response.Body.Close() }()
	if json.NewDecoder(response.Body).Decode(&a) != nil {
		return answer{}
	}
	a.HTTP, a.at = response.StatusCode, time.Now()
	return a
}
