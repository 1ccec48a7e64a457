version: "2"

run:
  allow-serial-runners: true

linters:
  enable:
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - modernize
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        gate:
          files: ["**/internal/gate/*.go", "!$test"]
          deny:
            - pkg: tilopay-mcp/tools/
              desc: the gate imports tools, never a toolset
            - pkg: github.com/mark3labs/mcp-go
              desc: the gate does not know the protocol
        handlers:
          files: ["**/tools/**/*.go", "**/tools/*.go", "!$test"]
          deny:
            - pkg: github.com/mark3labs/mcp-go
              desc: handlers do not know the protocol
            - pkg: tilopay-mcp/internal/gate
              desc: calls flow from the gate to handlers, never back
            - pkg: tilopay-mcp/internal/state/secrets
              desc: handlers never see a credential
            - pkg: tilopay-mcp/internal/gate/installation
              desc: handlers never see a credential
        released:
          files: ["!$test", "!**/internal/test/harness/**"]
          deny:
            - pkg: github.com/modelcontextprotocol/go-sdk
              desc: the other SDK is the tests' independent witness
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tilopay-mcp]
