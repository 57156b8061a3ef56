package sim

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	deliveryTimeout    = 15 * time.Second
	maxIdleConnections = 16
)

// carrier keeps more connections than the default's two, which a busy run would churn.
var carrier = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: maxIdleConnections, IdleConnTimeout: deliveryTimeout}}

// Webhook is one event, signed and ready to send.
type Webhook struct {
	Header http.Header
	Body   []byte
}

// Deliver posts the webhook and returns the status of the answer.
func (w Webhook) Deliver(ctx context.Context, url string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, deliveryTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(w.Body))
	if err != nil {
		return 0, err
	}
	request.Header.Set("Content-Type", "application/json")
	for name, values := range w.Header {
		request.Header[name] = values
	}
	response, err := carrier.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

// Webhooks holds events until somebody takes them. Whoever does may deliver them
// late, twice, out of order or never, as providers do.
type Webhooks struct {
	mu     sync.Mutex
	queued []Webhook
}

// Add queues an event.
func (w *Webhooks) Add(webhook Webhook) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.queued = append(w.queued, webhook)
}

// Take empties the queue and returns what was in it, oldest first.
func (w *Webhooks) Take() []Webhook {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.queued
	w.queued = nil
	return taken
}
