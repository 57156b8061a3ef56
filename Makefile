# Each tool is pinned in a module of its own, so that it cannot move the
# product's dependencies or another tool's.
tool = go tool -modfile=scripts/tools/$(1)/go.mod $(1)

.PHONY: help run test lint generate bench chaos

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Not `go run`, which leaves its program running when it is sent SIGTERM.
run: ## Start the sandbox: MongoDB, the API, sample courses and tokens
	go build -o .bin/sekali-dev ./cmd/sekali-dev
	@exec .bin/sekali-dev

# The test cache cannot see that the database or its version has changed.
test: ## Run every test with the race detector
	go test -race -count=1 ./...

bench: ## Measure Sekali beside the naive design; ARGS=--help lists the options
	go run ./cmd/sekali-dev bench $(ARGS)

chaos: ## Check the promise under load and faults; ARGS=--help lists the options
	go build -o .bin/sekali-dev ./cmd/sekali-dev
	@exec .bin/sekali-dev chaos $(ARGS)

lint: ## Check the code and its formatting
	$(call tool,golangci-lint) run

generate: ## Regenerate the server's types and the Go client from api/openapi.yaml
	for config in api/*.codegen.yaml; do \
		$(call tool,oapi-codegen) -config "$$config" api/openapi.yaml || exit; \
	done
