// Package books reconciles and imports through the API, as staff would, for the
// benchmark and the chaos run.
package books

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	sekali "github.com/sekali-dev/sekali/api/clients/go"
)

const pollPause = 100 * time.Millisecond

// Result is a finished reconciliation, and the first page of its differences.
type Result struct {
	sekali.Reconciliation
	Found []sekali.Difference
}

// Reconcile starts a reconciliation and waits until it is done. The export is nil for
// a provider that has a list.
func Reconcile(ctx context.Context, server, authorization, provider string, from, to time.Time, export []byte) (Result, error) {
	client, err := signIn(server, authorization)
	if err != nil {
		return Result{}, err
	}
	params := sekali.StartReconciliationParams{
		Provider: sekali.StartReconciliationParamsProvider(provider), From: from.Format(time.RFC3339), To: to.Format(time.RFC3339),
	}
	started, err := client.StartReconciliationWithBodyWithResponse(ctx, &params, "text/csv", bytes.NewReader(export))
	if err != nil {
		return Result{}, err
	}
	job, body := started.JSON202, started.Body
	for job != nil && job.Status == sekali.JobStatusRunning {
		time.Sleep(pollPause)
		latest, err := client.GetReconciliationWithResponse(ctx, job.ID)
		if err != nil {
			return Result{}, err
		}
		job, body = latest.JSON200, latest.Body
	}
	if job == nil || job.Status != sekali.JobStatusDone {
		return Result{}, fmt.Errorf("the reconciliation ended with %s", body)
	}
	page, err := client.ListReconciliationDifferencesWithResponse(ctx, job.ID, nil)
	if err != nil {
		return Result{}, err
	}
	if page.JSON200 == nil {
		return Result{}, fmt.Errorf("the list of differences answered %s", page.Body)
	}
	return Result{*job, page.JSON200.Data}, nil
}

// Import uploads past purchases and waits until they are stored.
func Import(ctx context.Context, server, authorization string, file []byte) (sekali.Import, error) {
	client, err := signIn(server, authorization)
	if err != nil {
		return sekali.Import{}, err
	}
	started, err := client.StartImportWithBodyWithResponse(ctx, nil, "text/csv", bytes.NewReader(file))
	if err != nil {
		return sekali.Import{}, err
	}
	job, body := started.JSON202, started.Body
	for job != nil && job.Status == sekali.JobStatusRunning {
		time.Sleep(pollPause)
		latest, err := client.GetImportWithResponse(ctx, job.ID)
		if err != nil {
			return sekali.Import{}, err
		}
		job, body = latest.JSON200, latest.Body
	}
	if job == nil || job.Status != sekali.JobStatusDone {
		return sekali.Import{}, fmt.Errorf("the import ended with %s", body)
	}
	return *job, nil
}

func signIn(server, authorization string) (*sekali.ClientWithResponses, error) {
	return sekali.NewClientWithResponses(server, sekali.WithRequestEditorFn(func(_ context.Context, r *http.Request) error {
		r.Header.Set("Authorization", authorization)
		return nil
	}))
}
