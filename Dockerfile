FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=${VERSION}" -o /sekali ./cmd/sekali

# Alpine brings the root certificates that providers need, and wget for health checks.
FROM alpine:3.22
COPY --from=build /sekali /usr/local/bin/sekali
# A numeric user lets Kubernetes verify runAsNonRoot.
USER 65532:65532
# The default, loopback, cannot be reached from outside a container.
ENV SEKALI_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["sekali"]
CMD ["serve"]
