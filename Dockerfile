FROM rust:1.96-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --release --locked --features local-embeddings \
    && strip target/release/skillshelf

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home skillshelf \
    && install --directory --owner skillshelf --mode 700 /data
COPY --from=build /source/target/release/skillshelf /usr/local/bin/
USER 10001
ENV SKILLSHELF_DATA_DIR=/data SKILLSHELF_LISTEN=0.0.0.0:7450
VOLUME /data
EXPOSE 7450
HEALTHCHECK --interval=10s CMD ["curl", "--fail", "--silent", "http://127.0.0.1:7450/readyz"]
ENTRYPOINT ["skillshelf"]
CMD ["serve"]
