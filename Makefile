CARGO := scripts/with-rust cargo
# Arguments for `skillshelf serve`, as in `make run ARGS="--listen 127.0.0.1:8080"`.
ARGS :=

# A local embedding model, named in ARGS or the environment, needs the local-embeddings feature.
MODEL_ARGUMENT = $(filter --embeddings=%,$(subst --embeddings ,--embeddings=,$(strip $(ARGS))))
MODEL = $(or $(patsubst --embeddings=%,%,$(MODEL_ARGUMENT)),$(SKILLSHELF_EMBEDDINGS))
LOCAL_MODEL = $(filter-out off http://% https://%,$(subst ",,$(subst ',,$(MODEL))))
FEATURES = $(if $(LOCAL_MODEL),--features local-embeddings)

# The browser specs whose sessions, jobs, uploads or writes must be visible on a second replica.
SERVICE_SPECS := agents first-run import single-sign-on teams cli.spec

.PHONY: run release test test-on-services test-install install-from-git lint lint-rust lint-typescript \
	bench stress dist fuzz browser

run: release
	@echo "Starting the server. Press Ctrl-C to stop it."
	@$${CARGO_TARGET_DIR:-target}/release/skillshelf serve $(ARGS)

release:
	@echo "Building Skillshelf$(if $(FEATURES), with local embedding models). A first build takes about 20 minutes on two cores:"
	@echo "the dependencies, then the web app (4 minutes without output, shown as \"server(build)\"), then the server."
	$(CARGO) build --release --locked $(FEATURES)

# Each cargo command selects the whole workspace, so that all of them share one build of the dependencies.
test: browser
	$(CARGO) test --workspace --locked
	$(CARGO) test --workspace --locked --features skillshelf-embeddings/local --test local
	scripts/with-services $(MAKE) test-on-services
	cd end2end && npm test

# Runs under scripts/with-services, on PostgreSQL and S3. Each browser test uses two replicas.
test-on-services:
	$(CARGO) test --workspace --locked --test server --test cli -- --include-ignored
	cd end2end && npm test -- $(SERVICE_SPECS)

test-install: install-from-git browser
	$(CARGO) build --workspace --examples --locked
	cd end2end && SKILLSHELF_BINARY=$(INSTALL_ROOT)/bin/skillshelf npm test -- first-run

# INSTALL_ENV has the README's RUSTFLAGS, which also let the install reuse the dependencies in `target`.
INSTALL_ROOT := $(CURDIR)/target/installed
INSTALL_ENV := RUSTFLAGS="--cfg erase_components"
install-from-git:
	$(INSTALL_ENV) scripts/with-rust scripts/install-from-git $(INSTALL_ROOT)

lint: lint-rust lint-typescript

# Where clippy is already the compiler's wrapper, as in `.ci/run`, `cargo build` also lints. Either way,
# `server/build.rs` passes the wrapper on to the WebAssembly build.
run_clippy = $(CARGO) $(if $(findstring clippy,$(RUSTC_WORKSPACE_WRAPPER)),build $(1),clippy $(1) -- -D warnings)
lint-rust:
	$(CARGO) fmt --all --check
	$(call run_clippy,--workspace --all-targets --locked)
	$(call run_clippy,--workspace --features skillshelf-embeddings/local --test local --locked)
	cd fuzz && ../$(CARGO) fmt --check && \
		../$(CARGO) clippy --no-default-features --target-dir ../target -- -D warnings

lint-typescript: browser
	cd end2end && npm run lint

bench:
	$(CARGO) bench --package skillshelf --bench serve --bench import --bench pull --locked

stress:
	$(CARGO) bench --package skillshelf --bench stress --locked

# Packages the binary for this platform with the manual and the deployment files. It also runs the
# checks that are too slow for CI: the browser tests on the release build, and `cargo install`
# without RUSTFLAGS.
DIST = skillshelf-$(shell target/release/skillshelf --version | cut -d' ' -f2)-$(shell uname -sm | tr 'A-Z ' 'a-z-')
dist: FEATURES = --features local-embeddings
dist: release browser
	rm -rf target/dist
	mkdir -p target/dist/$(DIST)
	cp -R target/release/skillshelf README.md CHANGELOG.md docs deploy/skillshelf.service target/dist/$(DIST)
	strip target/dist/$(DIST)/skillshelf
	$(CARGO) build --workspace --examples --locked
	cd end2end && SKILLSHELF_BINARY=$(CURDIR)/target/dist/$(DIST)/skillshelf npm test
	$(MAKE) test-install INSTALL_ENV=
	cd target/dist && tar -czf $(DIST).tar.gz $(DIST) && shasum -a 256 $(DIST).tar.gz | tee $(DIST).tar.gz.sha256

# Needs cargo-fuzz. The parsers are safe Rust, so no sanitizer and no nightly compiler is needed.
FUZZ_SECONDS := 180
fuzz: $(patsubst fuzz/seeds/%,fuzz-%,$(wildcard fuzz/seeds/*))
fuzz-%:
	mkdir -p fuzz/corpus/$*
	$(CARGO) fuzz run --sanitizer none $* fuzz/corpus/$* fuzz/seeds/$* -- -max_total_time=$(FUZZ_SECONDS) -timeout=10

browser:
	scripts/get-browser
