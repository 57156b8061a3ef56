package bench

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
)

// clockTick is the unit of the times in /proc, whatever the kernel's own clock.
const clockTick = 10 * time.Millisecond

// usage is the CPU time of mongod, of a server and of the clients, in that order.
// Each is zero where /proc does not show the process.
type usage [3]time.Duration

func (s *server) usage() usage {
	return usage{cpuTime(s.mongodPID), cpuTime(s.pid), cpuTime(os.Getpid())}
}

func (u *usage) add(before, after usage) {
	for i := range u {
		u[i] += after[i] - before[i]
	}
}

func proc(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

func cpuTime(pid int) time.Duration {
	// The user and system times are the 12th and 13th fields after the name, which may have spaces.
	stat := proc(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 13 {
		return 0
	}
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * clockTick
}

// peakBytes is the most resident memory so far, or zero where there is no /proc.
func (s *server) peakBytes() int64 {
	_, peak, _ := strings.Cut(proc(s.pid, "status"), "VmHWM:")
	var kilobytes int64
	_, _ = fmt.Sscan(peak, &kilobytes)
	return kilobytes << 10
}

// findMongod returns zero for a mongod in a container or on another machine, whose
// number means some other process here.
func (s *server) findMongod(ctx context.Context) int {
	var status struct {
		PID int `bson:"pid"`
	}
	if s.db.RunCommand(ctx, bson.M{"serverStatus": 1}).Decode(&status) != nil || proc(status.PID, "comm") != "mongod\n" {
		return 0
	}
	return status.PID
}
