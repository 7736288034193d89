version: "2"

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [depguard]
  exclusions:
    rules:
      - linters: [errcheck]
        text: 'Error return value of `(.*\.)?Close` is not checked'
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    depguard:
      # A rule for each room, listing what it may import of this module. Tests may import more.
      # internal/app, the commands and the command line are wiring, and have no list.
      rules:
        plan:
          files: ["**/internal/plan/**", "!$test"]
          list-mode: lax
          deny: &other-rooms
            - pkg: github.com/reachflow/reachflow/
              desc: this room may not import it (docs/architecture.md)
          allow:
            - &fault github.com/reachflow/reachflow/internal/fault
            - &nearest github.com/reachflow/reachflow/internal/nearest
        yamltree:
          files: ["**/internal/yamltree/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
        dsl:
          files: ["**/dsl/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - github.com/reachflow/reachflow/internal/builtin
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/yamltree
        a2a:
          files: ["**/a2a/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
        serve:
          files: ["**/a2a/serve/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/a2a
        registry:
          files: ["**/registry/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - github.com/reachflow/reachflow/internal/builtin
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/plan
        workflows:
          files: ["**/workflows/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
        protocol:
          files: ["**/internal/protocol/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/plan
        values:
          files: ["**/internal/values/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
        limits:
          files: ["**/internal/limits/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow: [*fault]
        dispatch:
          files: ["**/internal/dispatch/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        activities:
          files: ["**/internal/activities/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/workflows
            - github.com/reachflow/reachflow/internal/dispatch
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        agentfile:
          files: ["**/internal/agentfile/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/dsl
            - github.com/reachflow/reachflow/internal/peer
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/yamltree
        enroll:
          files: ["**/internal/enroll/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/agentfile
            - github.com/reachflow/reachflow/internal/peer
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
        zones:
          files: ["**/internal/zones/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        probes:
          files: ["**/internal/probes/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/enroll
            - github.com/reachflow/reachflow/internal/protocol
        runs:
          files: ["**/internal/runs/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/dsl
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        questions:
          files: ["**/internal/questions/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
        builtin:
          files: ["**/internal/builtin/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/internal/plan
        textsearch:
          files: ["**/internal/textsearch/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
        discovery:
          files: ["**/internal/discovery/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/builtin
            - github.com/reachflow/reachflow/internal/dispatch
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/textsearch
        secrets:
          files: ["**/internal/secrets/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
        peer:
          files: ["**/internal/peer/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/secrets
        files:
          files: ["**/internal/files/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
        gateway:
          files: ["**/internal/gateway/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/files
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/questions
            - github.com/reachflow/reachflow/internal/runs
            - github.com/reachflow/reachflow/internal/secrets
            - github.com/reachflow/reachflow/internal/values
        store:
          files: ["**/internal/store/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - github.com/reachflow/reachflow/internal/gateway
            - github.com/reachflow/reachflow/internal/files
            - github.com/reachflow/reachflow/internal/secrets
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/dispatch
            - github.com/reachflow/reachflow/internal/questions
            - github.com/reachflow/reachflow/internal/runs
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        api:
          files: ["**/internal/api/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - github.com/reachflow/reachflow/internal/discovery
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/agentfile
            - github.com/reachflow/reachflow/internal/peer
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/client
            - github.com/reachflow/reachflow/dsl
            - github.com/reachflow/reachflow/registry
            - github.com/reachflow/reachflow/internal/dispatch
            - github.com/reachflow/reachflow/internal/enroll
            - github.com/reachflow/reachflow/internal/files
            - github.com/reachflow/reachflow/internal/secrets
            - github.com/reachflow/reachflow/internal/questions
            - github.com/reachflow/reachflow/internal/runs
            - github.com/reachflow/reachflow/internal/plan
            - github.com/reachflow/reachflow/internal/protocol
            - github.com/reachflow/reachflow/internal/values
        embedded:
          files: ["**/internal/embedded/**", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/internal/lowport
        client:
          files: ["**/client/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - *fault
            - *nearest
            - github.com/reachflow/reachflow/a2a
        agent:
          files: ["**/agent/*.go", "!$test"]
          list-mode: lax
          deny: *other-rooms
          allow:
            - github.com/reachflow/reachflow/a2a
            - github.com/reachflow/reachflow/client
            - github.com/reachflow/reachflow/internal/plan
        light-sdk:
          files: ["**/agent/*.go", "**/client/*.go", "!$test"]
          list-mode: lax
          deny:
            - {pkg: go.temporal.io/, desc: the SDK links no Temporal}
            - {pkg: database/sql, desc: the SDK links no SQL}
            - {pkg: github.com/jackc/pgx/, desc: the SDK links no SQL}
            - {pkg: modernc.org/sqlite, desc: the SDK links no SQL}
        temporal-server:
          files: ["$all", "!**/internal/embedded/**", "!**/internal/dev/**", "!**/cmd/reachflow/*.go", "!**/e2e/*.go"]
          list-mode: lax
          deny:
            - {pkg: go.temporal.io/server, desc: &slow "it takes minutes to compile, so only dev, demo and the end-to-end tests link it"}
            - {pkg: github.com/temporalio/ui-server, desc: *slow}
            - {pkg: github.com/reachflow/reachflow/internal/embedded, desc: *slow}
