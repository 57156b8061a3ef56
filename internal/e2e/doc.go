// Package e2e holds no code. Beneath it are the tests that meet Sekali as its users
// do: over HTTP, on a real MongoDB.
//
// Every end-to-end test lives in internal/e2e/<feature>, named as a user would name
// the feature, and none lives here. Each package costs a link and a MongoDB of its
// own, so a small feature joins its nearest neighbour.
//
// A helper that several packages need belongs in internal/dev/testkit, or in
// testkit/shop if it drives a provider's simulator. Besides what it asserts, each
// test has its responses checked against openapi.yaml and ends with testkit's
// balance check.
package e2e
