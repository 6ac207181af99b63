TOOLS := mapper partition shuffle reducer joiner streamjob
PLATFORMS := linux-amd64 linux-arm64 darwin-amd64 darwin-arm64

PREFIX ?= /usr/local
# Only bash expands the ~ in PREFIX=~/.local.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
VERSION ?= $(patsubst v%,%,$(shell git describe --tags --dirty 2>/dev/null || echo 0.0.0-g$$(git describe --always --dirty 2>/dev/null)))

# Static, so that one file is all that a cluster needs. The tag leaves out a Markdown parser, which nothing calls
# and which would take half a millisecond of every start.
GO_BUILD = CGO_ENABLED=0 go build -trimpath -tags urfave_cli_no_docs \
	-ldflags '-s -w -X github.com/millrace/millrace/internal/cli.version=$(VERSION)'

.PHONY: build demo test test-race test-memory test-arm64 test-hadoop test-spark test-tpch test-parquet bench bench-engines bench-serial peers lint check-api share install uninstall dist clean

build:
	$(GO_BUILD) -o bin/ ./cmd/...

demo: build
	bin/mapper words --split letters --lower LICENSE | bin/shuffle | bin/reducer | bin/shuffle -k2,2nr --top 10

clean:
	rm -rf bin dist .tools

# Tests and measurement

test:
	go test ./...

# The packages that start goroutines, and the commands in transcripts. The tools' property tests would take too long.
test-race:
	go test -race ./internal/sys/... ./internal/io/... ./internal/format/row ./internal/engine/extsort ./internal/engine/join \
		./internal/job/local/exchange ./pkg/mr/...
	go test -race -timeout 20m -run TestCases ./test

# Its inputs must outweigh the bound, which makes it too slow for "test".
test-memory:
	go test -tags memory -run MemoryBound ./test

# The NEON kernels against their portable twins, under emulation.
test-arm64:
	GOARCH=arm64 go test -exec qemu-aarch64 ./internal/scan

# Each cluster runs a few of the TPC-H queries. For all 88 jobs: make test-hadoop test-spark TPCH_JOBS=all
TPCH := .tools/peers/bin/tpchgen-cli .tools/tpch-1.2.jar
.tools/tpch-1.2.jar:
	mvn -B -q dependency:copy -Dartifact=io.trino.tpch:tpch:1.2 -DoutputDirectory=.tools

# The tests run inside the cluster, where there is no network to fetch modules from.
test-hadoop: $(TPCH)
	go mod download
	go test -tags hadoop -count 1 -parallel 8 -timeout 2h -v -exec "'$(CURDIR)/hadoop/hadoop' cluster" ./test/cluster
	go test -count 1 -v -run TestRandomJobs ./test/hadoop -jobs 60

SPARK := .tools/pyspark/4.3.0/bin/spark-submit
test-spark: $(SPARK) $(TPCH)
	PATH='$(CURDIR)/$(dir $(SPARK))':"$$PATH" go test -tags spark -count 1 -parallel 1 -timeout 2h -v -run TestSpark ./test

$(SPARK):
	python3 -m venv '$(home)'
	'$(home)/bin/pip' install -q pyspark==$(pin)

# The answers of examples/tpch against DuckDB's. The plain build shares its compiling with the tests.
test-tpch: .tools/peers/bin/tpchgen-cli
	go build -o .tools/tpch/ ./cmd/...
	go run ./bench -bin .tools/tpch -tpch 0.1 -alone -runs 1

# Parquet both ways with pyarrow and DuckDB, and files with one byte changed.
test-parquet: .tools/parquet/bin/python3
	PATH='$(CURDIR)/$(<D)':"$$PATH" go test -tags parquet -count 1 -run Parquet ./test

# pyarrow needs pandas to hand over nanoseconds.
.tools/parquet/bin/python3:
	python3 -m venv .tools/parquet
	.tools/parquet/bin/pip install -q duckdb==2.0.1 pyarrow==27.0.0 pandas==3.1.2 || { rm -r .tools/parquet; false; }

# For example: make bench BENCH='-works sort,sum-few -alone'
bench: build
	$(GO_BUILD) -o bin/ ./bench/wordcount ./bench/rowjobs
	go run ./bench $(BENCH)

# Jobs on this machine, on Hadoop and on Spark, beside Spark SQL.
bench-engines: build $(SPARK) $(TPCH)
	go build -o .tools/bench ./bench
	mkdir -p bench/data && cp .tools/tpch-1.2.jar bench/data
	PATH='$(CURDIR)/$(dir $(SPARK))':"$$PATH" hadoop/hadoop cluster .tools/bench -engines $(BENCH)

# How much of each work more cores could not speed up.
bench-serial:
	$(GO_BUILD) -tags urfave_cli_no_docs,profile -o .tools/profile/ ./cmd/... ./bench/wordcount
	go run ./bench -bin .tools/profile -serial $(BENCH)

# The benchmark's peers that Debian lacks, or has only in older versions.
peers: .tools/peers/bin/tpchgen-cli
	.tools/peers/bin/pip install -q chdb-core==26.11.1 polars==2.2.0
	if command -v micromamba >/dev/null; then micromamba create -qy -p '$(CURDIR)/.tools/coreutils' -c conda-forge coreutils=9.11; fi

.tools/peers/bin/tpchgen-cli:
	python3 -m venv .tools/peers
	.tools/peers/bin/pip install -q duckdb==2.0.1 tpchgen-cli==4.0.0

# Lint. A tool's version is part of its folder's name, so a new pin installs it afresh.

GOLANGCI_LINT := .tools/golangci-lint/2.12.2/bin/golangci-lint
MYPY := .tools/mypy/2.5.0/bin/mypy
APIDIFF := .tools/apidiff/0.0.0-20261211212107-2c960c75c82f/bin/apidiff
NFPM := .tools/nfpm/2.48.0/bin/nfpm
home = $(abspath $(@D)/..)
pin = $(notdir $(home))

lint: $(GOLANGCI_LINT) $(MYPY)
	go vet ./...
	go vet -tags faults,profile,hadoop,spark,memory,parquet ./...
	$(GOLANGCI_LINT) run
	shellcheck .ci/run hadoop/hadoop $$(git ls-files '*.sh')
	git ls-files '*.py' | xargs -n 1 $(MYPY) --strict --ignore-missing-imports --cache-dir .tools/mypy/cache

# A program written against a release must still compile.
RELEASES := 97c9d8f
check-api: $(APIDIFF)
	set -e; for release in $(RELEASES); do \
		old=$$(mktemp -d); trap 'rm -rf "$$old"' EXIT; git archive $$release | tar -xC "$$old"; \
		for package in $$(cd "$$old" && go list ./pkg/...); do \
			(cd "$$old" && '$(CURDIR)/$(APIDIFF)' -w api $$package); \
			$(APIDIFF) -incompatible "$$old/api" $$package >"$$old/breaks"; \
			if grep . "$$old/breaks"; then echo "$$package breaks programs written against $$release"; exit 1; fi; \
		done; \
		rm -rf "$$old"; \
	done

$(APIDIFF):
	GOBIN='$(home)/bin' go install golang.org/x/exp/cmd/apidiff@v$(pin)

# Compiling the linter takes minutes, and fetching it from conda-forge seconds.
$(GOLANGCI_LINT):
ifeq ($(shell command -v micromamba),)
	GOBIN='$(home)/bin' go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(pin)
else
	micromamba create -qy -p '$(home)' -c conda-forge golangci-lint=$(pin)
endif

$(MYPY):
	python3 -m venv '$(home)'
	'$(home)/bin/pip' install -q mypy==$(pin)

$(NFPM):
	GOBIN='$(home)/bin' go install github.com/goreleaser/nfpm/v2/cmd/nfpm@v$(pin)

# Packages

# Everything that is installed beside the binaries.
share: build
	rm -rf dist/share
	mkdir -p $(addprefix dist/share/,man/man1 bash-completion/completions zsh/site-functions fish/vendor_completions.d doc/millrace)
	set -e; for tool in $(TOOLS); do \
		bin/$$tool --generate man >dist/share/man/man1/$$tool.1; \
		bin/$$tool --generate bash >dist/share/bash-completion/completions/$$tool; \
		bin/$$tool --generate zsh >dist/share/zsh/site-functions/_$$tool; \
		bin/$$tool --generate fish >dist/share/fish/vendor_completions.d/$$tool.fish; \
	done
	cp -R LICENSE README.md CHANGELOG.md docs examples dist/share/doc/millrace
	chmod -R a+rX dist/share

install: share
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	install -m 755 $(TOOLS:%=bin/%) '$(DESTDIR)$(PREFIX)/bin'
	set -e; for file in $$(cd dist && find share -type f); do \
		mkdir -p '$(DESTDIR)$(PREFIX)'/$${file%/*}; \
		install -m $$(test -x dist/$$file && echo 755 || echo 644) dist/$$file '$(DESTDIR)$(PREFIX)'/$$file; \
	done

uninstall:
	cd '$(DESTDIR)$(PREFIX)' && rm -rf share/doc/millrace $(foreach tool,$(TOOLS),bin/$(tool) share/man/man1/$(tool).1 \
		share/bash-completion/completions/$(tool) share/zsh/site-functions/_$(tool) share/fish/vendor_completions.d/$(tool).fish)

dist: $(PLATFORMS:%=archive-%) $(patsubst linux-%,deb-%,$(filter linux-%,$(PLATFORMS)))
	rm -r dist/share $(PLATFORMS:%=dist/millrace-$(VERSION)-%)

archive-%: share
	GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) $(GO_BUILD) -o dist/millrace-$(VERSION)-$*/bin/ ./cmd/...
	cp -R dist/share dist/millrace-$(VERSION)-$*
	tar -C dist -czf dist/millrace-$(VERSION)-$*.tar.gz millrace-$(VERSION)-$*

deb-%: archive-linux-% $(NFPM)
	cd dist/millrace-$(VERSION)-linux-$* && \
		ARCH=$* VERSION=$(VERSION) ../../$(NFPM) package --config ../../packaging/nfpm.yaml --packager deb --target ..
