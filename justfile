# Build ./fleet.
build:
    CGO_ENABLED=0 go build -o fleet ./cmd/fleet

# Run the tests that need only Go and git, and list the rest.
test:
    go tool gotestsum

lint:
    go vet ./...
    golangci-lint run ./...

# Time fleet against GNU make and go-task; docs/performance.md explains the figures.
bench:
    go test ./cmd/fleet -run '^$' -bench . -benchtime 11x -timeout 30m

# Run all that CI runs, installing the tools and the agent CLI that it needs.
ci:
    .ci/run
