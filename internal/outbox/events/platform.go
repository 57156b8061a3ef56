package events

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/gateway/rest"
	"github.com/sekali-dev/sekali/internal/outbox"
)

const (
	// shortestSecret is 24 bytes in base64, the least that Standard Webhooks allows.
	shortestSecret = 32
	// maxDrainedBytes is how much of a reply is read to keep its connection.
	maxDrainedBytes = 64 << 10
)

// Config says where events go and what signs them.
type Config struct{ URL, Secret string }

// platform is the business's learning platform.
type platform struct {
	url    string
	signer *standardwebhooks.Webhook
	client *http.Client
}

func newPlatform(cfg Config) (*platform, error) {
	if cfg == (Config{}) {
		return nil, nil
	}
	if err := outbox.CheckURL("SEKALI_EVENTS_URL", cfg.URL); err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(cfg.Secret)
	if err != nil || len(strings.TrimPrefix(cfg.Secret, "whsec_")) < shortestSecret {
		return nil, errors.New(`SEKALI_EVENTS_SECRET must be at least 24 bytes in base64: make one with echo "whsec_$(openssl rand -base64 32)"`)
	}
	return &platform{url: cfg.URL, signer: signer, client: rest.NewHTTPClient()}, nil
}

// Examine checks the settings alone: any request could be taken for an event.
func Examine(cfg Config) []gateway.Finding {
	_, err := newPlatform(cfg)
	return []gateway.Finding{{Subject: "settings", Detail: "well formed; no event was sent", Err: err}}
}

// answer is why an event was not delivered. The zero value is a delivery.
type answer struct {
	reason string
	// gone is a 410, by which the platform says that it wants no more.
	gone bool
	// wait is its Retry-After, if any.
	wait time.Duration
}

func (p *platform) post(ctx context.Context, m outbox.Message) answer {
	signature, signErr := p.signer.Sign(m.ID, m.AttemptedAt, []byte(m.Body))
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, p.url, strings.NewReader(m.Body))
	if err != nil || signErr != nil {
		return answer{reason: "not_sent"}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(standardwebhooks.HeaderWebhookID, m.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(m.AttemptedAt.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := p.client.Do(request)
	if err != nil {
		return answer{reason: outbox.NoReplyReason(err, "no_reply")}
	}
	defer func() { _ = response.Body.Close() }()
	_, _ = io.CopyN(io.Discard, response.Body, maxDrainedBytes)
	if response.StatusCode/100 != 2 {
		return answer{fmt.Sprint("http_", response.StatusCode), response.StatusCode == http.StatusGone, rest.RetryAfter(response.Header)}
	}
	return answer{}
}
