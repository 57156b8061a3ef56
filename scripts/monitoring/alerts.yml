# docs/operations.md says what to do about each alert. Every instance reports the
# same backlog, so its gauges are combined with max, never with sum.
groups:
  - name: sekali
    rules:
      - alert: SekaliDuplicateRateHigh
        # The floor of 20 keeps one double click on a quiet night from firing it.
        expr: |
          sum by (job, route) (rate(sekali_idempotency_requests_total{outcome!="new"}[5m]))
            / sum by (job, route) (rate(sekali_idempotency_requests_total[5m])) > 0.2
          and sum by (job, route) (increase(sekali_idempotency_requests_total{outcome!="new"}[5m])) >= 20
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: '{{ $value | humanizePercentage }} of the requests to {{ $labels.route }} repeat a key.'

      - alert: SekaliPaymentsStuck
        expr: max by (job) (sekali_backlog_oldest_age_seconds{kind="unanswered_payments"}) > 600
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: 'A payment has waited {{ $value | humanizeDuration }} for an answer from its provider.'

      - alert: SekaliProviderSetupFault
        # One is enough: on a quiet shop it may be the only buyer of the day.
        expr: sum by (job, provider) (increase(sekali_provider_setup_faults_total[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.provider }} refuses calls because of how the account is set up. The log has the fix.'

      - alert: SekaliOutboxLag
        expr: max by (job) (sekali_backlog_oldest_age_seconds{kind="outbox"}) > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: 'An event or a message has been queued for {{ $value | humanizeDuration }}.'

      - alert: SekaliJobPanicked
        # The window spans several of the job's retries, so a record that keeps
        # panicking gives one alert and not one for each try.
        expr: sum by (job, kind) (increase(sekali_job_panics_total[15m])) > 0
        labels:
          severity: critical
        annotations:
          summary: 'A background job of kind {{ $labels.kind }} panicked. The log has the cause.'

      - alert: SekaliNeedsAttention
        expr: max by (job, kind) (sekali_backlog_size{kind=~"flagged_enrollments|flagged_notifications"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Waiting for a person in {{ $labels.kind }}: {{ $value }}.'

      - alert: SekaliBooksDiffer
        expr: max by (job) (sekali_backlog_size{kind="differences"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: 'Open differences between the records and the statements: {{ $value }}.'

      - alert: SekaliReconciliationLate
        # The daily runs get 36 hours. Midtrans is uploaded by finance, at least monthly.
        expr: |
          max by (job, provider) (sekali_reconciliation_age_seconds{provider!="midtrans"}) > 36 * 3600
          or max by (job, provider) (sekali_reconciliation_age_seconds{provider="midtrans"}) > 40 * 86400
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.provider }} has had no good reconciliation for {{ $value | humanizeDuration }}.'

      - alert: SekaliErrorRateHigh
        # Probes are left out: on a quiet server they would outnumber the users.
        expr: |
          sum by (job) (rate(sekali_http_requests_total{status="5xx", route!~"/healthz|/readyz"}[5m]))
            / sum by (job) (rate(sekali_http_requests_total{route!~"/healthz|/readyz"}[5m])) > 0.05
          and sum by (job) (increase(sekali_http_requests_total{status="5xx", route!~"/healthz|/readyz"}[5m])) >= 5
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: '{{ $value | humanizePercentage }} of requests fail with a 5xx.'

      - alert: SekaliBacklogUnreadable
        # One instance that can read a kind is enough for the alerts on that kind.
        expr: min by (job) (max by (job, kind) (sekali_backlog_readable)) == 0 or absent(sekali_backlog_readable)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No instance reports the whole backlog, so the alerts on it may stay silent.
