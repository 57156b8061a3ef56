package chaos

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	lengthBytes     = 4
	maxMessageBytes = 48_000_000
)

// link is one instance's path to MongoDB, with a port for each member or router. It
// can be cut or slowed without touching replication or the other instances.
type link struct {
	addresses []string
	listeners []net.Listener
	// rename puts the link's addresses in the members' greetings. The driver
	// connects to whatever those name, and would otherwise go round the link.
	rename *strings.Replacer
	delay  atomic.Int64
	// delayed counts the messages that were held up.
	delayed atomic.Int64

	mu    sync.Mutex
	down  bool
	conns map[net.Conn]bool
}

func newLink(members []string) (*link, error) {
	l := &link{conns: map[net.Conn]bool{}}
	var pairs []string
	for _, member := range members {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			l.close()
			return nil, err
		}
		address := listener.Addr().String()
		l.listeners, l.addresses, pairs = append(l.listeners, listener), append(l.addresses, address), append(pairs, member, address)
		if len(address) != len(member) {
			l.close()
			return nil, fmt.Errorf("%s cannot stand for %s in BSON, whose strings carry their length", address, member)
		}
	}
	l.rename = strings.NewReplacer(pairs...)
	for i, listener := range l.listeners {
		go l.accept(listener, members[i])
	}
	return l, nil
}

func (l *link) accept(listener net.Listener, member string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer func() { _ = client.Close() }()
			if !l.track(client, true) {
				return
			}
			defer l.track(client, false)
			if server, err := net.Dial("tcp", member); err == nil {
				go l.forward(server, client)
				l.forward(client, server)
			}
		}()
	}
}

// track notes that a connection has opened or closed, and reports whether the link is up.
func (l *link) track(conn net.Conn, open bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if open && !l.down {
		l.conns[conn] = true
	} else {
		delete(l.conns, conn)
	}
	return !l.down
}

// forward passes on whole messages, so that no address is split between two reads.
func (l *link) forward(to, from net.Conn) {
	defer func() { _ = to.Close() }()
	reader := bufio.NewReader(from)
	for {
		prefix, err := reader.Peek(lengthBytes)
		if err != nil {
			return
		}
		size := binary.LittleEndian.Uint32(prefix)
		if size < lengthBytes || size > maxMessageBytes {
			return
		}
		message := make([]byte, size)
		if _, err := io.ReadFull(reader, message); err != nil {
			return
		}
		if bytes.Contains(message, []byte("setName\x00")) {
			message = []byte(l.rename.Replace(string(message)))
		}
		if delay := l.delay.Load(); delay > 0 {
			l.delayed.Add(1)
			time.Sleep(time.Duration(delay))
		}
		if _, err := to.Write(message); err != nil {
			return
		}
	}
}

// cut drops every connection, returns how many, and refuses new ones until mend.
func (l *link) cut() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = true
	for conn := range l.conns {
		_ = conn.Close()
	}
	return len(l.conns)
}

func (l *link) mend() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.down = false
}

func (l *link) close() {
	for _, listener := range l.listeners {
		_ = listener.Close()
	}
	l.cut()
}
