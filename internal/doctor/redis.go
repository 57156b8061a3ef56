package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/sekali-dev/sekali/internal/idempotency"
)

// probeLife is how long the probe stays if Redis will not delete it.
const probeLife = time.Minute

var redisRefusals = []cause{
	{"the user or the password was refused: mend them in SEKALI_REDIS_URL, with the password percent-encoded", []string{"WRONGPASS", "NOAUTH", "ERR AUTH"}},
	{"the user lacks a permission: allow it GET, SET, DEL, EVAL and SELECT on the keys sekali:*", []string{"NOPERM", "ACL failure", "can't run this command"}},
	{"the server has no database of that number: mend the end of SEKALI_REDIS_URL", []string{"DB index"}},
	{"the server is a replica or part of a cluster: point SEKALI_REDIS_URL at a single primary", []string{"READONLY", "MOVED", "CROSSSLOT", "CLUSTERDOWN", "cluster mode"}},
	{"the server is full: raise its maxmemory, or set maxmemory-policy to volatile-lru", []string{"OOM"}},
}

// Redis takes, reads and releases a lock that no request uses. The store limits
// the time of each command.
func (d *Doctor) Redis(ctx context.Context, url string) {
	store, err := idempotency.NewRedisStore(url)
	if err != nil {
		d.Say(Fail, "redis", "%s", err)
		return
	}
	defer func() { _ = store.Close() }()

	probe := idempotency.Claim{Name: "doctor:" + rand.Text(), Value: []byte("probe")}
	if _, err = store.Begin(ctx, probe, probeLife); err == nil {
		err = store.Finish(ctx, probe, nil, 0)
	}
	if err == nil {
		d.Say(OK, "redis", "a lock can be taken, read and released")
		return
	}
	d.Say(Fail, "redis", "%s", cmp.Or(causeOf(err, redisRefusals), cmp.Or(causeOf(err, unreachable), "the call failed")+
		": check the host in SEKALI_REDIS_URL, that it starts with rediss:// only for TLS, and that Redis runs"))
}
