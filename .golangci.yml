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
      # Imports go one way: cli > mcpserver > gate > tools > confirm, audit, tilopay > state > base,
      # and cli > toolsets > merchant > tools. Each rule lists what its layer may import of this module.
      rules:
        base:
          list-mode: lax
          files: ["${base-path}/internal/base/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
          deny:
            - {pkg: tilopay-mcp/, desc: "base imports only base"}
        state:
          list-mode: lax
          files: ["${base-path}/internal/state/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/
          deny:
            - {pkg: tilopay-mcp/, desc: "state imports only base"}
        confirm-and-audit:
          list-mode: lax
          files: ["${base-path}/confirm/**", "${base-path}/audit/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/
          deny:
            - {pkg: tilopay-mcp/, desc: "confirm and audit import only state and base"}
        tilopay:
          list-mode: lax
          files: ["${base-path}/internal/tilopay/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/
            - tilopay-mcp/internal/tilopay
          deny:
            - {pkg: tilopay-mcp/, desc: "the clients import only state and base"}
        sandbox:
          list-mode: lax
          files: ["${base-path}/internal/sandbox/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
          deny:
            - {pkg: tilopay-mcp/, desc: "the sandbox shares no types with the clients that it tests"}
        tools:
          list-mode: lax
          files: ["${base-path}/tools/*.go", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/database
            - tilopay-mcp/internal/state/operations
            - tilopay-mcp/internal/state/operators
            - tilopay-mcp/internal/state/settings
            - tilopay-mcp/internal/tilopay
            - tilopay-mcp/confirm
            - tilopay-mcp/audit
          deny:
            - {pkg: tilopay-mcp/, desc: "tools knows no gate, toolset or credential"}
            - {pkg: github.com/mark3labs/mcp-go, desc: "handlers do not know the protocol"}
        merchant:
          list-mode: lax
          files: ["${base-path}/tools/merchant/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/database
            - tilopay-mcp/internal/state/operations
            - tilopay-mcp/internal/state/operators
            - tilopay-mcp/internal/state/settings
            - tilopay-mcp/internal/tilopay
            - tilopay-mcp/confirm
            - tilopay-mcp/audit
            - tilopay-mcp/tools$
            - tilopay-mcp/tools/merchant/
          deny:
            - {pkg: tilopay-mcp/, desc: "shared records know no gate, toolset, sandbox or credential"}
            - {pkg: github.com/mark3labs/mcp-go, desc: "handlers do not know the protocol"}
        toolsets:
          list-mode: lax
          files: ["${base-path}/tools/*/**", "!${base-path}/tools/merchant/**", "!${base-path}/tools/all/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/database
            - tilopay-mcp/internal/state/operations
            - tilopay-mcp/internal/state/operators
            - tilopay-mcp/internal/state/settings
            - tilopay-mcp/internal/tilopay
            - tilopay-mcp/confirm
            - tilopay-mcp/audit
            - tilopay-mcp/docs
            - tilopay-mcp/tools$
            - tilopay-mcp/tools/merchant/
            - tilopay-mcp/tools/reports/
          deny:
            - {pkg: tilopay-mcp/, desc: "a toolset knows no gate, other toolset, sandbox or credential"}
            - {pkg: github.com/mark3labs/mcp-go, desc: "handlers do not know the protocol"}
        gate:
          list-mode: lax
          files: ["${base-path}/internal/gate/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/
            - tilopay-mcp/internal/tilopay
            - tilopay-mcp/confirm
            - tilopay-mcp/audit
            - tilopay-mcp/tools$
            - tilopay-mcp/internal/gate/
          deny:
            - {pkg: tilopay-mcp/, desc: "the gate imports tools, never a toolset"}
            - {pkg: github.com/mark3labs/mcp-go, desc: "the gate does not know the protocol"}
        mcpserver:
          list-mode: lax
          files: ["${base-path}/internal/mcpserver/**", "!$test"]
          allow:
            - tilopay-mcp/internal/base/
            - tilopay-mcp/internal/state/
            - tilopay-mcp/internal/tilopay
            - tilopay-mcp/confirm
            - tilopay-mcp/audit
            - tilopay-mcp/tools$
            - tilopay-mcp/internal/gate
            - tilopay-mcp/internal/mcpserver/
          deny:
            - {pkg: tilopay-mcp/, desc: "the server knows no command, toolset or sandbox"}
        released:
          files: ["!$test", "!${base-path}/internal/test/**"]
          deny:
            - {pkg: tilopay-mcp/internal/test/, desc: "the released binary has no test hooks"}
            - {pkg: github.com/modelcontextprotocol/go-sdk, desc: "the other SDK is the tests' independent witness"}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [tilopay-mcp]
