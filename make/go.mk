GOLANGCI_VERSION := 2.12.2
GOLANGCI := $(CACHE)/bin/golangci-lint

.PHONY: test-go lint-go bench-go
test: test-go
lint: lint-go
bench: bench-go

# infra is the CDK app: it has no goroutines, and takes minutes to compile a second time for the race detector.
test-go:
	go test -race ./shared/... ./local/...

lint-go: $(GOLANGCI)
	$(GOLANGCI) run --allow-serial-runners ./...

bench-go:
	go test -run '^$$' -bench . -benchmem -p 1 ./shared/... ./local/... | grep -vE '^(ok|PASS|\?|goos|goarch)'

# conda-forge's build arrives in seconds; compiling takes minutes.
$(GOLANGCI):
	mkdir -p $(@D)
	if command -v micromamba >/dev/null; then \
	  micromamba create -q -y -p $(CACHE)/golangci -c conda-forge golangci-lint=$(GOLANGCI_VERSION) && \
	  ln -sf ../golangci/bin/golangci-lint $@; \
	else \
	  GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION); \
	fi
