package sandbox

import (
	"fmt"
	"io"
	"net"
	"time"

	"github.com/google/uuid"

	"github.com/sekali-dev/sekali/internal/course"
	"github.com/sekali-dev/sekali/internal/dev/token"
)

const tokenLifetime = 30 * 24 * time.Hour

const welcomeText = `
Sekali is running at %[1]s with the sandbox gateway: no real money moves.
API reference: %[1]s/docs
Data: %[2]s

Learner's token (learner-1):
%[3]s

Admin's token (admin-1):
%[4]s

Enroll. Paste it again and you get the same enrollment, with no second charge:

curl -sS '%[1]s/api/enrollments' \
  -H 'Authorization: Bearer %[3]s' \
  -H 'Content-Type: application/json' \
  -d '{"course_id": "%[5]s", "amount_cents": %[6]d, "idempotency_key": "%[7]s"}'

Ctrl-C stops the API and MongoDB.
`

// welcome quotes the course's stored price, which an admin may have changed.
func welcome(out io.Writer, address net.Addr, dir string, issuer token.Issuer, featured course.Course) error {
	expires := time.Now().Add(tokenLifetime)
	_, err := fmt.Fprintf(out, welcomeText, baseURL(address), dir,
		issuer.Mint("learner-1", expires), issuer.Mint("admin-1", expires, "admin"),
		featured.ID, featured.Price.Cents, uuid.New())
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
