package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"
)

// client is one keep-alive connection. It shares the cores with what it measures,
// so it does without http.Transport and its two goroutines for each connection.
type client struct {
	conn    net.Conn
	replies *bufio.Reader
	request []byte
}

func dial(url string) (*client, error) {
	conn, err := net.DialTimeout("tcp", strings.TrimPrefix(url, "http://"), replyTimeout)
	if err != nil {
		return nil, err
	}
	return &client{conn: conn, replies: bufio.NewReader(conn)}, nil
}

type request struct {
	method, path, authorization string
	// key is the Idempotency-Key header, if there is one.
	key  string
	body []byte
}

// try reads the whole reply and returns its status.
func (c *client) try(r request) (status int, err error) {
	if err := c.conn.SetDeadline(time.Now().Add(replyTimeout)); err != nil {
		return 0, err
	}
	c.request = fmt.Appendf(c.request[:0], "%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: %s\r\n", r.method, r.path, r.authorization)
	if r.key != "" {
		c.request = fmt.Appendf(c.request, "Idempotency-Key: %s\r\n", r.key)
	}
	c.request = fmt.Appendf(c.request, "Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s", len(r.body), r.body)
	if _, err := c.conn.Write(c.request); err != nil {
		return 0, err
	}
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func (c *client) create(r request) error { return created(c.try(r)) }

func created(status int, err error) error {
	if err == nil && status != http.StatusCreated {
		err = fmt.Errorf("the server answered %d instead of 201", status)
	}
	return err
}
