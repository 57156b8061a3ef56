package testkit

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.mongodb.org/mongo-driver/v2/bson"
)

// Committed is the traced step after which a write exists, whoever knows of it.
const Committed = "after commitTransaction"

// life is the steps that an instance has taken, and the one that will kill it.
type life struct {
	mu      sync.Mutex
	tracing bool
	steps   []string
	fatal   func(steps []string) bool
	dead    bool
	killed  chan struct{}
	// watch, if set, is told of each step before it is taken, and may hold it up.
	watch atomic.Pointer[func(name string)]
}

// Trace returns the steps that a Fragile instance takes during act: each side of
// each MongoDB command and provider call, such as "after insert enrollments".
func (in *Instance) Trace(act func()) []string {
	return in.trace(func([]string) bool { return false }, act)
}

// KillAt runs act, and kills a Fragile instance at the step that Trace lists at
// that index. From then on it reaches no client, database or provider. It
// returns the steps up to that one.
func (in *Instance) KillAt(index int, act func()) []string {
	return in.KillWhen(func(steps []string) bool { return len(steps) == index+1 }, act)
}

// KillWhen is KillAt for the first step that makes the steps so far fatal.
func (in *Instance) KillWhen(fatal func(steps []string) bool, act func()) []string {
	return in.trace(fatal, func() {
		// What the dead instance goes on to do, and for how long, is of no interest.
		go func() {
			in.working.RLock()
			defer in.working.RUnlock()
			act()
		}()
		Await(in.world.t, in.life.killed)
	})
}

func (in *Instance) trace(fatal func([]string) bool, act func()) []string {
	require.NotNil(in.world.t, in.proxy, "the instance was not started as Fragile")
	l := &in.life
	l.mu.Lock()
	l.tracing, l.steps, l.fatal = true, nil, fatal
	l.mu.Unlock()
	act()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tracing = false
	return slices.Clone(l.steps)
}

// step reports whether the instance lives to take the named step.
func (in *Instance) step(name string) bool {
	l := &in.life
	if watch := l.watch.Load(); watch != nil {
		(*watch)(name)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tracing && !l.dead {
		l.steps = append(l.steps, name)
		if l.dead = l.fatal(l.steps); l.dead {
			in.die()
		}
	}
	return !l.dead
}

// Kill ends a Fragile instance at once, as KillAt does at a step.
func (in *Instance) Kill() {
	in.life.mu.Lock()
	defer in.life.mu.Unlock()
	if !in.life.dead {
		in.life.dead = true
		in.die()
	}
}

func (in *Instance) die() {
	defer close(in.life.killed)
	_ = in.server.Close()
	in.proxy.setDown(true)
	// The server would abort a dead client's transactions after a minute. An empty
	// list is never sent, because it stands for every session.
	if sessions := in.proxy.transactionSessions(); len(sessions) > 0 {
		err := shared.client.Database("admin").RunCommand(context.Background(), bson.M{"killSessions": sessions}).Err()
		assert.NoError(in.world.t, err)
	}
}

// WithoutMongoDB runs act while a Fragile instance cannot reach the database.
func (in *Instance) WithoutMongoDB(act func()) {
	require.NotNil(in.world.t, in.proxy, "the instance was not started as Fragile")
	in.proxy.setDown(true)
	defer in.proxy.setDown(false)
	act()
}

// failPoint is held while the server's one failCommand is in use.
var failPoint sync.Mutex

// FailCommand runs act while MongoDB fails this instance's next few uses of a
// command, as the failCommand options in failure say. It fails the test if the
// command never met the failure.
func (in *Instance) FailCommand(command string, times int, failure bson.M, act func()) {
	failPoint.Lock()
	defer failPoint.Unlock()
	data := bson.M{"failCommands": bson.A{command}, "appName": in.name}
	maps.Copy(data, failure)
	before := in.configureFailPoint(bson.M{"times": times}, data)
	defer func() {
		assert.Greater(in.world.t, in.configureFailPoint("off", bson.M{}), before, "%s never failed", command)
	}()
	act()
}

// configureFailPoint returns how often the fail point has fired so far.
func (in *Instance) configureFailPoint(mode any, data bson.M) int {
	var reply struct {
		Count int `bson:"count"`
	}
	command := bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: mode}, {Key: "data", Value: data}}
	require.NoError(in.world.t, shared.client.Database("admin").RunCommand(in.world.t.Context(), command).Decode(&reply))
	return reply.Count
}
