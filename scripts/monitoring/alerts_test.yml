# Run with: promtool test rules scripts/monitoring/alerts_test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a retry storm fires for its route, and stops when the storm does
    interval: 1m
    input_series:
      - {series: 'sekali_idempotency_requests_total{job="sekali", instance="a", route="/api/enrollments", outcome="new"}', values: 0+100x30}
      - {series: 'sekali_idempotency_requests_total{job="sekali", instance="a", route="/api/enrollments", outcome="replayed"}', values: 0x9 0+200x10 2000x9}
      - {series: 'sekali_idempotency_requests_total{job="sekali", instance="b", route="/api/enrollments", outcome="in_progress"}', values: 0x9 0+100x10 1000x9}
      - {series: 'sekali_idempotency_requests_total{job="sekali", instance="a", route="/api/transfers", outcome="new"}', values: 0+5000x30}
    alert_rule_test:
      - {alertname: SekaliDuplicateRateHigh, eval_time: 10m}
      - alertname: SekaliDuplicateRateHigh
        eval_time: 18m
        exp_alerts:
          - exp_labels: {job: sekali, route: /api/enrollments, severity: warning}
            exp_annotations: {summary: 75% of the requests to /api/enrollments repeat a key.}
      - {alertname: SekaliDuplicateRateHigh, eval_time: 28m}

  - name: a small share of duplicates, or a small number, stays quiet
    interval: 1m
    input_series:
      - {series: 'sekali_idempotency_requests_total{job="sekali", route="/api/enrollments", outcome="new"}', values: 0+900x15}
      - {series: 'sekali_idempotency_requests_total{job="sekali", route="/api/enrollments", outcome="replayed"}', values: 0+100x15}
      - {series: 'sekali_idempotency_requests_total{job="sekali", route="/api/transfers", outcome="new"}', values: 0+1x15}
      - {series: 'sekali_idempotency_requests_total{job="sekali", route="/api/transfers", outcome="replayed"}', values: 0+2x15}
    alert_rule_test:
      - {alertname: SekaliDuplicateRateHigh, eval_time: 15m}

  - name: an unanswered payment fires once for all instances, and a slow payer never does
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_oldest_age_seconds{job="sekali", instance="a", kind="payments"}', values: 2400+60x15}
      - {series: 'sekali_backlog_oldest_age_seconds{job="sekali", instance="a", kind="unanswered_payments"}', values: 0+60x15}
      - {series: 'sekali_backlog_oldest_age_seconds{job="sekali", instance="b", kind="unanswered_payments"}', values: 0+60x15}
    alert_rule_test:
      - {alertname: SekaliPaymentsStuck, eval_time: 10m}
      - alertname: SekaliPaymentsStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {job: sekali, severity: critical}
            exp_annotations: {summary: A payment has waited 15m 0s for an answer from its provider.}

  - name: one set-up fault fires for its provider, and ends when no more come
    interval: 1m
    input_series:
      - {series: 'sekali_provider_setup_faults_total{job="sekali", instance="a", provider="midtrans"}', values: 0x5 1x30}
      - {series: 'sekali_provider_setup_faults_total{job="sekali", instance="a", provider="stripe"}', values: 0x36}
    alert_rule_test:
      - {alertname: SekaliProviderSetupFault, eval_time: 5m}
      - alertname: SekaliProviderSetupFault
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: sekali, provider: midtrans, severity: critical}
            exp_annotations: {summary: midtrans refuses calls because of how the account is set up. The log has the fix.}
      - {alertname: SekaliProviderSetupFault, eval_time: 25m}

  - name: an outbox that catches up stays quiet, and one that stalls fires
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_oldest_age_seconds{job="sekali", kind="outbox"}', values: 0+60x7 0+60x12}
    alert_rule_test:
      - {alertname: SekaliOutboxLag, eval_time: 7m}
      - alertname: SekaliOutboxLag
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: sekali, severity: warning}
            exp_annotations: {summary: An event or a message has been queued for 12m 0s.}

  - name: flags fire when they are left, and other backlogs do not
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_size{job="sekali", instance="a", kind="flagged_enrollments"}', values: 2x20}
      - {series: 'sekali_backlog_size{job="sekali", instance="b", kind="flagged_enrollments"}', values: 2x20}
      - {series: 'sekali_backlog_size{job="sekali", instance="a", kind="flagged_notifications"}', values: 1x17 0x2}
      - {series: 'sekali_backlog_size{job="sekali", instance="a", kind="payments"}', values: 40x20}
    alert_rule_test:
      - {alertname: SekaliNeedsAttention, eval_time: 10m}
      - alertname: SekaliNeedsAttention
        eval_time: 16m
        exp_alerts:
          - exp_labels: {job: sekali, kind: flagged_enrollments, severity: warning}
            exp_annotations: {summary: 'Waiting for a person in flagged_enrollments: 2.'}
          - exp_labels: {job: sekali, kind: flagged_notifications, severity: warning}
            exp_annotations: {summary: 'Waiting for a person in flagged_notifications: 1.'}

  - name: server errors fire however many probes succeed, and refusals do not
    interval: 1m
    input_series:
      - {series: 'sekali_http_requests_total{job="sekali", route="/api/enrollments", status="4xx"}', values: 0+30x25}
      - {series: 'sekali_http_requests_total{job="sekali", route="/api/enrollments", status="5xx"}', values: 0x11 0+10x13}
      - {series: 'sekali_http_requests_total{job="sekali", route="/healthz", status="2xx"}', values: 0+1000x25}
      - {series: 'sekali_http_requests_total{job="sekali", route="/readyz", status="5xx"}', values: 0+60x25}
    alert_rule_test:
      - {alertname: SekaliErrorRateHigh, eval_time: 12m}
      - alertname: SekaliErrorRateHigh
        eval_time: 24m
        exp_alerts:
          - exp_labels: {job: sekali, severity: critical}
            exp_annotations: {summary: 25% of requests fail with a 5xx.}

  - name: a small share of errors, or a small number, stays quiet
    interval: 1m
    input_series:
      - {series: 'sekali_http_requests_total{job="busy", route="/api/enrollments", status="2xx"}', values: 0+990x15}
      - {series: 'sekali_http_requests_total{job="busy", route="/api/enrollments", status="5xx"}', values: 0+10x15}
      - {series: 'sekali_http_requests_total{job="quiet", route="/api/enrollments", status="5xx"}', values: 0+0.5x15}
    alert_rule_test:
      - {alertname: SekaliErrorRateHigh, eval_time: 15m}

  - name: a job that keeps panicking fires once for all instances, until it stops
    interval: 1m
    input_series:
      - {series: 'sekali_job_panics_total{job="sekali", instance="a", kind="webhook"}', values: 0x4 1x9 2x30}
      - {series: 'sekali_job_panics_total{job="sekali", instance="b", kind="webhook"}', values: 0x9 1x35}
      - {series: 'sekali_job_panics_total{job="sekali", instance="a", kind="charge"}', values: 0x45}
    alert_rule_test:
      - {alertname: SekaliJobPanicked, eval_time: 4m}
      - alertname: SekaliJobPanicked
        eval_time: 5m
        exp_alerts: &panicked
          - exp_labels: {job: sekali, kind: webhook, severity: critical}
            exp_annotations: {summary: A background job of kind webhook panicked. The log has the cause.}
      - {alertname: SekaliJobPanicked, eval_time: 14m, exp_alerts: *panicked}
      - {alertname: SekaliJobPanicked, eval_time: 24m, exp_alerts: *panicked}
      - {alertname: SekaliJobPanicked, eval_time: 35m}

  - name: a kind is unreadable only when no instance can read it
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_readable{job="sekali", instance="a", kind="outbox"}', values: 1x20}
      - {series: 'sekali_backlog_readable{job="sekali", instance="a", kind="refunds"}', values: 0x20}
      - {series: 'sekali_backlog_readable{job="sekali", instance="b", kind="refunds"}', values: 1x10 0x9}
    alert_rule_test:
      - {alertname: SekaliBacklogUnreadable, eval_time: 10m}
      - alertname: SekaliBacklogUnreadable
        eval_time: 18m
        exp_alerts:
          - exp_labels: {job: sekali, severity: critical}
            exp_annotations: &unreadable {summary: 'No instance reports the whole backlog, so the alerts on it may stay silent.'}

  - name: the backlog is unreadable when nothing is scraped
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_readable{job="sekali", instance="a", kind="outbox"}', values: 1x5 stale}
    alert_rule_test:
      - alertname: SekaliBacklogUnreadable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: *unreadable

  - name: an open difference fires once for all instances, and stops when it is closed
    interval: 1m
    input_series:
      - {series: 'sekali_backlog_size{job="sekali", instance="a", kind="differences"}', values: 0x4 2x24 0x9}
      - {series: 'sekali_backlog_size{job="sekali", instance="b", kind="differences"}', values: 0x4 2x24 0x9}
    alert_rule_test:
      - {alertname: SekaliBooksDiffer, eval_time: 15m}
      - alertname: SekaliBooksDiffer
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: sekali, severity: warning}
            exp_annotations: {summary: 'Open differences between the records and the statements: 2.'}
      - {alertname: SekaliBooksDiffer, eval_time: 35m}

  - name: a daily reconciliation is late after a day and a half, and an upload after forty days
    interval: 1m
    input_series:
      - {series: 'sekali_reconciliation_age_seconds{job="sekali", provider="xendit"}', values: 172800x60}
      - {series: 'sekali_reconciliation_age_seconds{job="sekali", provider="stripe"}', values: 86400x60}
      - {series: 'sekali_reconciliation_age_seconds{job="sekali", provider="midtrans"}', values: 2678400x29 3542400x30}
    alert_rule_test:
      - alertname: SekaliReconciliationLate
        eval_time: 25m
        exp_alerts:
          - exp_labels: {job: sekali, provider: xendit, severity: warning}
            exp_annotations: {summary: xendit has had no good reconciliation for 2d 0h 0m 0s.}
      - alertname: SekaliReconciliationLate
        eval_time: 55m
        exp_alerts:
          - exp_labels: {job: sekali, provider: xendit, severity: warning}
            exp_annotations: {summary: xendit has had no good reconciliation for 2d 0h 0m 0s.}
          - exp_labels: {job: sekali, provider: midtrans, severity: warning}
            exp_annotations: {summary: midtrans has had no good reconciliation for 41d 0h 0m 0s.}
