# Each tool is pinned in a module of its own, so that it cannot move the
# product's dependencies or another tool's.
tool = go tool -modfile=scripts/tools/$(1)/go.mod $(1)

web = api/clients/typescript

.PHONY: help run demo test test-web lint lint-web generate generate-web bench chaos dist check-api check-upgrade

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-13s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# Not `go run`, which leaves its program running when it is sent SIGTERM.
run: ## Start the sandbox: MongoDB, the API, sample courses and tokens
	go build -o .bin/sekali-dev ./cmd/sekali-dev
	@exec .bin/sekali-dev

demo: $(web)/node_modules ## Serve a checkout and a transfer form that you can try to charge twice
	npm --prefix $(web) run --silent build:demo
	go build -o .bin/sekali-dev ./cmd/sekali-dev
	@exec .bin/sekali-dev demo --assets $(web)/demo/dist

# The test cache cannot see that the database or its version has changed.
test: ## Run every Go test with the race detector
	go test -race -count=1 ./...

test-web: $(web)/node_modules ## Test the console and the TypeScript client in Chromium, and the client's tarball
	npm --prefix $(web) test

bench: ## Measure Sekali beside the naive design; ARGS=--help lists the options
	go run ./cmd/sekali-dev bench $(ARGS)

chaos: ## Check the promise under load and faults; ARGS=--help lists the options
	go build -o .bin/sekali-dev ./cmd/sekali-dev
	@exec .bin/sekali-dev chaos $(ARGS)

dist: ## Build the release archives in dist/; takes VERSION and PLATFORMS
	@scripts/dist.sh

check-api: ## Fail if api/openapi.yaml breaks clients of the git revision REV
	@scripts/check-api.sh "$$REV"

check-upgrade: ## Sell beside commit 757f930 and roll back to it; needs the git history
	rm -rf .bin/former && mkdir -p .bin/former
	git archive 757f930 | tar -x -C .bin/former
	go build -C .bin/former -buildvcs=false -o sekali ./cmd/sekali
	SEKALI_DEV_FORMER=$(CURDIR)/.bin/former/sekali go test -count=1 -tags former -run FormerRelease ./internal/e2e/upgrade

lint: ## Check the code and its formatting
	$(or $(GOLANGCI_LINT),$(call tool,golangci-lint)) run

lint-web: $(web)/node_modules ## Run ESLint, the type checker and Redocly
	for check in lint typecheck lint:openapi; do npm --prefix $(web) run --silent $$check || exit; done

generate: ## Regenerate the server's types, the Go client and the console's templates
	@mkdir -p .bin
	go run ./internal/dev/validatetags api/openapi.yaml >.bin/openapi.tagged.json
	$(call tool,oapi-codegen) -config api/server.codegen.yaml .bin/openapi.tagged.json
	$(call tool,oapi-codegen) -config api/client.codegen.yaml api/openapi.yaml
	$(call tool,templ) generate -path internal/console -log-level warn

generate-web: $(web)/node_modules ## Regenerate the TypeScript client's types
	npm --prefix $(web) run --silent generate

$(web)/node_modules: $(web)/package-lock.json
	npm --prefix $(web) ci --no-audit --no-fund --loglevel=error
	@touch $@
