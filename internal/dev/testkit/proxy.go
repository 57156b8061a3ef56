package testkit

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// Facts of MongoDB's wire protocol.
const (
	opMsg           = 2013
	opCodeOffset    = 12
	headerBytes     = 16
	bodyOffset      = headerBytes + 5 // After the flags and the kind of the first section.
	maxMessageBytes = 48_000_000
)

// housekeeping is what the driver sends on its own schedule. It is never a step.
var housekeeping = []string{"hello", "isMaster", "ismaster", "endSessions"}

// proxy is one instance's only path to MongoDB. It reads whole messages, so
// that the path can be cut exactly before or after a command.
type proxy struct {
	listener net.Listener
	target   string
	// step is told of each side of a command, and says whether to carry on.
	step func(name string) bool
	// hideSet keeps the name of the replica set out of the server's greeting.
	hideSet bool

	mu       sync.Mutex
	down     bool
	conns    map[net.Conn]struct{}
	sessions map[string]bson.Raw
}

func newProxy(t testing.TB, target string, step func(string) bool, hideSet bool) *proxy {
	p := &proxy{
		listener: Listen(t), target: target, step: step, hideSet: hideSet,
		conns: map[net.Conn]struct{}{}, sessions: map[string]bson.Raw{},
	}
	go func() {
		for {
			client, err := p.listener.Accept()
			if err != nil {
				return
			}
			go p.relay(client)
		}
	}()
	return p
}

// Listen opens a free loopback port.
func Listen(t testing.TB) net.Listener {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

// setDown drops every connection and refuses new ones, or accepts them again.
func (p *proxy) setDown(down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
	if down {
		for conn := range p.conns {
			_ = conn.Close()
		}
		clear(p.conns)
	}
}

// transactionSessions lists the sessions that have run a transaction.
func (p *proxy) transactionSessions() bson.A {
	p.mu.Lock()
	defer p.mu.Unlock()
	var ids bson.A
	for _, id := range p.sessions {
		ids = append(ids, id)
	}
	return ids
}

func (p *proxy) admit(client net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.down {
		p.conns[client] = struct{}{}
	}
	return !p.down
}

func (p *proxy) relay(client net.Conn) {
	defer func() { _ = client.Close() }()
	if !p.admit(client) {
		return
	}
	server, err := net.Dial("tcp", p.target) //nolint:noctx // The relay outlives any one request.
	if err != nil {
		return
	}
	// A connection carries one command at a time, so a reply answers the last one sent.
	var awaited atomic.Pointer[string]
	go pump(server, client, func(message []byte) bool {
		name, ok := p.inspect(message)
		if !ok {
			return true
		}
		awaited.Store(&name)
		return p.step("before " + name)
	})
	pump(client, server, func(message []byte) bool {
		if at := bytes.Index(message, []byte("setName\x00")); p.hideSet && at >= 0 {
			copy(message[at:], "ignored")
		}
		name := awaited.Swap(nil)
		return name == nil || p.step("after "+*name)
	})
}

// inspect names a command, as in "insert enrollments", and notes its session.
func (p *proxy) inspect(message []byte) (name string, isStep bool) {
	if binary.LittleEndian.Uint32(message[opCodeOffset:]) != opMsg {
		return "", false
	}
	body := bson.Raw(message[bodyOffset:])
	first := body.Index(0)
	name = first.Key()
	if slices.Contains(housekeeping, name) {
		return "", false
	}
	if collection, ok := first.Value().StringValueOK(); ok {
		name += " " + collection
	}
	if !body.Lookup("startTransaction").IsZero() {
		id := body.Lookup("lsid").Document()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sessions[string(id)] = slices.Clone(id)
	}
	return name, true
}

// pump copies messages until either side closes or pass refuses one.
func pump(to, from net.Conn, pass func(message []byte) bool) {
	defer func() { _ = to.Close() }()
	for {
		message, err := readMessage(from)
		if err != nil || !pass(message) {
			return
		}
		if _, err := to.Write(message); err != nil {
			return
		}
	}
}

func readMessage(from io.Reader) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(from, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(prefix[:])
	if size < headerBytes || size > maxMessageBytes {
		return nil, fmt.Errorf("a message of %d bytes is not MongoDB's", size)
	}
	message := make([]byte, size)
	copy(message, prefix[:])
	_, err := io.ReadFull(from, message[len(prefix):])
	return message, err
}
