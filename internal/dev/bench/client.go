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

// send reads the whole reply and returns its status.
func (c *client) send(method, path, authorization string, body []byte) (status int, err error) {
	if err := c.conn.SetDeadline(time.Now().Add(replyTimeout)); err != nil {
		return 0, err
	}
	c.request = fmt.Appendf(c.request[:0],
		"%s %s HTTP/1.1\r\nHost: bench\r\nAuthorization: %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		method, path, authorization, len(body), body)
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

func (c *client) try(p purchase) (status int, err error) {
	return c.send(http.MethodPost, "/api/enrollments", p.authorization, p.body)
}

func (c *client) buy(p purchase) error { return created(c.try(p)) }

func created(status int, err error) error {
	if err == nil && status != http.StatusCreated {
		err = fmt.Errorf("the server answered %d instead of 201", status)
	}
	return err
}
