# Build ./fleet.
build:
    CGO_ENABLED=0 go build -o fleet ./cmd/fleet

# Run the tests, and list those that need a program that you lack.
test:
    go tool gotestsum

lint:
    go vet ./...
    golangci-lint run ./...

# Time fleet against its peers, and rewrite the table in docs/performance.md.
bench:
    go run ./cmd/fleet-bench --write docs/performance.md

# Run all that CI runs, installing the tools that it needs.
ci:
    .ci/run

latest := `sed -n 's/^## \([0-9][^ ]*\).*/\1/p' CHANGELOG.md | head -n 1`

# Build static archives and checksums.txt in dist/. The version is by default the changelog's latest.
release $version=latest $targets="linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64":
    #!/usr/bin/env bash
    set -euo pipefail
    version=${version#v}
    dist=$PWD/dist
    rm -rf "$dist"
    for target in $targets; do
        export CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/}
        name=fleet_${version}_${GOOS}_$GOARCH
        programs=(./cmd/fleet ./cmd/fleet-temporal)
        go build -trimpath -ldflags "-s -w -X $(go list -m)/internal/version.stamp=$version" -o "$dist/$name/" "${programs[@]}"
        cp -R LICENSE README.md CHANGELOG.md SECURITY.md CONTRIBUTING.md docs examples bundled "$dist/$name"
        rm "$dist/$name"/bundled/*.go
        go list -deps -f '{{{{with .Module}}{{{{if not .Main}}{{{{.Path}} {{{{.Dir}}{{{{end}}{{{{end}}' "${programs[@]}" | sort -u | while read -r module dir; do
            printf '\n=== %s\n\n' "$module"
            find "$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
        done >"$dist/$name/THIRD_PARTY_NOTICES"
        if [ "$GOOS" = windows ]; then
            (cd "$dist/$name" && zip -qr "$dist/$name.zip" ./*)
        else
            (cd "$dist/$name" && tar -czf "$dist/$name.tar.gz" -- *)
        fi
        rm -r "${dist:?}/$name"
    done
    cd "$dist"
    shasum -a 256 fleet_* | tee checksums.txt
