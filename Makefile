GOLANGCI_LINT ?= golangci-lint

.PHONY: build test lint golden bench calibrate slurm-test

build:
	go build -o collsim ./cmd/collsim

# The tests of cmd/collsim check every case in scenarios/.
test:
	go test ./...

lint:
	@files=$$(gofmt -l .); if [ -n "$$files" ]; then echo "gofmt would change:"; echo "$$files"; exit 1; fi
	go vet ./...
	$(GOLANGCI_LINT) run ./...
	cd bench && go vet ./... && $(GOLANGCI_LINT) run ./...

# Rewrites the expected reports in cmd/collsim/testdata. Read the diff before committing it.
golden:
	go test ./cmd/collsim -run TestScripts -update

# Measures collsim against its peers: see docs/benchmarks.md. ONLY=spin,proof selects suites.
bench:
	go run -C bench . -only '$(ONLY)' $(if $(RUNS),-runs '$(RUNS)') $(if $(LIMIT),-limit '$(LIMIT)')

# Refits the built-in topologies, and rewrites the errors and the plot of docs/latency.md. Run make golden after it.
calibrate:
	go run ./internal/calibrate/refit

# Runs contrib/slurm/sweep.sbatch on a one-node Slurm of its own, on loopback: see docs/ci.md. Needs root.
slurm-test:
	contrib/slurm/test.sh
