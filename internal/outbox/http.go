package outbox

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
)

// CheckURL checks a sender's setting. It does not quote the URL, whose query may hold a secret.
func CheckURL(setting, text string) error {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return fmt.Errorf("%s must be a URL that starts with https:// or http://", setting)
	}
	return nil
}

// NoReplyReason names why a call got no reply, if that is known. The error's own text quotes the URL.
func NoReplyReason(err error, otherwise string) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return "timeout"
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return "bad_certificate"
	}
	return otherwise
}
