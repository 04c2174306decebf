# No check of this project builds this image, so it is untested.
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo build --profile dist --locked

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --uid 999 baton \
    && install --directory --owner baton --mode 700 /data
COPY --from=build /source/target/dist/baton /usr/local/bin/baton
USER baton
ENV BATON_DATA=/data BATON_LISTEN=0.0.0.0:3000
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["baton"]
CMD ["serve"]
