package sandbox

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/dev/token"
	"github.com/sekali-dev/sekali/internal/gateway"
	"github.com/sekali-dev/sekali/internal/idempotency"
)

const (
	tokenLifetime = 30 * 24 * time.Hour
	learnerID     = "learner-1"
)

const welcomeText = `
Sekali is running at %[1]s with %[8]s: no real money moves.
%[11]sAPI reference: %[1]s/docs
Data: %[2]s
The voucher %[10]s halves any price. WhatsApp messages go to a simulator.

%[4]s
Enroll. Paste it again and you get the same enrollment, with no second charge:

curl -sS '%[1]s/api/enrollments' \
  -H 'Authorization: Bearer %[3]s' \
  -H 'Content-Type: application/json' \
  -d '{"course_id": "%[5]s", "amount_cents": %[6]d, "idempotency_key": "%[7]s"}'
%[9]s
Ctrl-C stops the API and MongoDB.
`

// consoleText has the token in the fragment, which a browser sends to no server or log.
const consoleText = "Console, signed in as the admin: %s/console/sign-in#token=%s\n"

const tokensText = `Learner's token (learner-1):
%s

Admin's token (admin-1):
%s
`

const payerText = `
It stays pending until you pay. List the open orders by provider_reference, pay
this one, then paste the first request again to see it paid:

curl -sS '%[1]s'
curl -sS -X POST '%[1]s/%[2]s/pay'
`

// Tokens mints a learner's token and an admin's. It returns them as they are
// printed, and the learner's alone.
func Tokens(issuer token.Issuer) (text, learner string) {
	learner = issuer.Mint(learnerID, time.Now().Add(tokenLifetime))
	return fmt.Sprintf(tokensText, learner, adminToken(issuer)), learner
}

func adminToken(issuer token.Issuer) string {
	return issuer.Mint("admin-1", time.Now().Add(tokenLifetime), "admin")
}

// welcome quotes the course's stored price, which an admin may have changed.
func welcome(opts Options, address net.Addr, issuer token.Issuer, featured course.Course, simulated *simulator) error {
	key := idempotency.Key(uuid.NewString())
	tokens, learner := Tokens(issuer)
	provider, howToPay := "the sandbox gateway", ""
	if simulated != nil {
		provider = "a simulator of " + simulated.name
		howToPay = fmt.Sprintf(payerText, simulated.url+ordersPath, gateway.Payment{LearnerID: learnerID, Key: key}.Reference())
	}
	console := ""
	if !strings.EqualFold(opts.Environ["SEKALI_CONSOLE"], "off") {
		console = fmt.Sprintf(consoleText, baseURL(address), adminToken(issuer))
	}
	_, err := fmt.Fprintf(opts.Out, welcomeText, baseURL(address), cmp.Or(opts.Dir, "temporary"), learner, tokens,
		featured.ID, featured.PriceAt(time.Now()).Cents, key, provider, howToPay, sampleVoucher, console)
	return err
}

// baseURL turns "every interface" into an address that can be dialled.
func baseURL(address net.Addr) string {
	tcp := *address.(*net.TCPAddr)
	if tcp.IP.IsUnspecified() {
		tcp.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + tcp.String()
}
