package metrics

// AddJob starts the series of one kind of job.
func (m *Metrics) AddJob(kind string) { m.panics.WithLabelValues(kind) }

// JobPanic counts a job that panicked.
func (m *Metrics) JobPanic(kind string) { m.panics.WithLabelValues(kind).Inc() }
