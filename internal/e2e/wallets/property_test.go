package wallets

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sekali-dev/sekali/internal/dev/testkit"
)

// intent is a request, and what it does to balances if it is answered 201.
type intent struct {
	kind   string
	send   request
	payer  holder
	effect map[string]int64
	// refusal is the one other status that it may get.
	refusal int
}

// market draws intents, and keeps the balances that the answers to them imply.
type market struct {
	random   *rand.Rand
	holders  []holder
	balances map[string]int64
	// buyers and bought list the purchases so far.
	buyers []holder
	bought []string
}

func (m *market) draw() intent {
	i, n := m.random.IntN(len(m.holders)), len(m.holders)
	h, other := m.holders[i], m.holders[(i+1+m.random.IntN(n-1))%n]
	key, cents := testkit.NewKey(), part*(1+m.random.Int64N(5))
	switch dice := m.random.IntN(8); {
	case dice < 1:
		return intent{kind: "credit", effect: map[string]int64{h.id: cents},
			send: func(in *testkit.Instance) testkit.Reply { return credit(in, h.account, key, cents) }}
	case dice < 4:
		return intent{kind: "transfer", effect: map[string]int64{h.id: -cents, other.id: cents}, refusal: http.StatusPaymentRequired,
			send: func(in *testkit.Instance) testkit.Reply { return transfer(in.As(h.id), other.account, key, cents) }}
	case dice < 6 && len(m.bought) > 0:
		j := m.random.IntN(len(m.bought))
		id := m.bought[j]
		return intent{kind: "refund", effect: map[string]int64{m.buyers[j].id: cents}, refusal: http.StatusUnprocessableEntity,
			send: func(in *testkit.Instance) testkit.Reply { return refund(in, id, key, cents) }}
	default:
		order := balanceOrder()
		return intent{kind: "purchase", payer: h, effect: map[string]int64{h.id: -price}, refusal: http.StatusPaymentRequired,
			send: func(in *testkit.Instance) testkit.Reply { return in.As(h.id).Enroll(order) }}
	}
}

// settle requires that an intent's twins agree, and reports whether it took effect.
func (m *market) settle(t *testing.T, it intent, twins []testkit.Reply) bool {
	t.Helper()
	if twins[0].Status != http.StatusCreated {
		for _, twin := range twins {
			require.NoError(t, twin.Err)
			require.Equal(t, it.refusal, twin.Status, twin)
		}
		return false
	}
	if id := requireOneRecord(t, twins); it.kind == "purchase" {
		m.buyers, m.bought = append(m.buyers, it.payer), append(m.bought, id)
	}
	for id, cents := range it.effect {
		m.balances[id] += cents
	}
	return true
}

// The seed draws the intents; the scheduler decides which of them win.
func TestConcurrentIntentsWithRetriesLeaveTheBalancesThatTheAnswersImply(t *testing.T) {
	t.Parallel()
	const rounds, intentsPerRound, holders = 8, 6, 4
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			b := newBank(t)
			apis, m := b.pair(), market{random: rand.New(rand.NewPCG(seed, seed)), balances: map[string]int64{}}
			for i := range holders {
				h := b.open(fmt.Sprint("learner-", i), 2*price)
				m.holders, m.balances[h.id] = append(m.holders, h), 2*price
			}
			took := map[string]int{}
			for range rounds {
				intents := make([]intent, intentsPerRound)
				for i := range intents {
					intents[i] = m.draw()
				}
				replies := race(apis, 2*len(intents), func(in *testkit.Instance, i int) testkit.Reply { return intents[i/2].send(in) })
				b.Clock.Advance(pastRetention)
				for i, it := range intents {
					if m.settle(t, it, []testkit.Reply{replies[2*i], replies[2*i+1], it.send(apis[i%2])}) {
						took[it.kind]++
					}
				}
				for _, h := range m.holders {
					b.expect(h, m.balances[h.id])
				}
			}
			assert.Len(t, took, 4, "a kind of intent never took effect: %v", took)
		})
	}
}
