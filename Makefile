TOOLS := mapper partition shuffle reducer streamjob

PREFIX ?= /usr/local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)

# Static, so that one file is all that a cluster needs.
GO_BUILD = CGO_ENABLED=0 go build -trimpath \
	-ldflags '-s -w -X github.com/millrace/millrace/internal/cli.version=$(VERSION)'

.PHONY: build demo test test-race bench pgo lint install clean

build:
	$(GO_BUILD) -o bin/ ./cmd/...

demo: build
	bin/mapper words --split letters --lower LICENSE | bin/shuffle | bin/reducer | bin/shuffle -k2,2nr --top 10

test:
	go test ./...

test-race:
	go test -race ./...

# For example: make bench BENCH='-works sort,sum-few -alone'
bench: build
	go run ./bench $(BENCH)

pgo:
	$(GO_BUILD) -tags profile -o .tools/profile/ ./cmd/...
	go run ./bench -pgo -bin .tools/profile $(BENCH)

lint:
	go vet ./...

install: build
	install -d '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(TOOLS:%=bin/%) '$(DESTDIR)$(PREFIX)/bin'

clean:
	rm -rf bin dist .tools
