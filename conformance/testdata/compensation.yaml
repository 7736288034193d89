# compensate.
flow:
  steps:
    - {id: book, call: book, compensate: [{call: unbook, with: {id: "${{ steps.book.output?.id }}"}}]}
    - {id: idle, if: "false", call: never, compensate: [{call: never}]}
    - {id: pay, call: pay, compensate: [{call: refund, with: {paid: "${{ steps.pay.output }}"}}]}
    - {call: ship}
  finally: [{call: tidy}]
tests:
  - name: a run that succeeds compensates nothing
    mocks: {book: {output: {id: 7}}, pay: {}, ship: {}, tidy: {}}
    expect:
      - order == ["book", "pay", "ship", "tidy"]
  - name: a failure compensates what succeeded, latest first, before finally
    mocks: {book: {output: {id: 7}}, pay: {}, ship: {error: agent_error}, refund: {}, unbook: {}, tidy: {}}
    expect:
      - order == ["book", "pay", "ship", "refund", "unbook", "tidy"]
      - 'calls.unbook[0].with == {"id": 7} && error.step == "ship"'
  - name: a call that is known to have failed is not compensated
    mocks: {book: {output: {id: 7}}, pay: {error: agent_error}, unbook: {}, tidy: {}}
    expect:
      - order == ["book", "pay", "unbook", "tidy"]
  - name: a call whose outcome is unknown is compensated, with a nil output
    mocks: {book: {output: {id: 7}}, pay: {error: outcome_unknown}, refund: {}, unbook: {}, tidy: {}}
    expect:
      - order == ["book", "pay", "refund", "unbook", "tidy"]
      - 'calls.refund[0].with == {"paid": nil}'
  - name: a cancel compensates the call that it cut short
    mocks: {book: {output: {id: 7}}, pay: {text: ok, delay: 2m}, refund: {}, unbook: {}, tidy: {}}
    cancel_after: 1m
    expect:
      - order == ["book", "pay", "refund", "unbook", "tidy"]
      - run.status == "canceled"
  - name: a cancel does not cut a compensation short
    mocks: {book: {output: {id: 7}}, pay: {}, ship: {error: denied}, refund: {text: ok, delay: 2m}, unbook: {}, tidy: {}}
    cancel_after: 1m
    expect:
      - order == ["book", "pay", "ship", "refund", "unbook", "tidy"]
      - run.elapsed == 2 * 60
  - name: calls in a compensation are retried as usual
    mocks: {book: {output: {id: 7}}, pay: {error: denied}, unbook: [{error: unreachable}, {}], tidy: {}}
    expect:
      - order == ["book", "pay", "unbook", "unbook", "tidy"]
  - name: a compensation that fails does not stop the others, and is reported
    mocks: {book: {output: {id: 7}}, pay: {}, ship: {error: agent_error}, refund: {error: agent_error}, unbook: {}, tidy: {}}
    expect:
      - order == ["book", "pay", "ship", "refund", "unbook", "tidy"]
      - error.step == "ship" && map(run.cleanup_errors, .step) == ["refund"]
---
flow:
  steps:
    - {call: pay, expect: output == "paid", compensate: [{call: refund}], fallback: [{call: invoice}]}
    - {fail: stop}
tests:
  - name: a timeout is compensated before the call's own fallback, and only once
    mocks: {pay: {error: timeout}, refund: {}, invoice: {}}
    expect:
      - order == ["pay", "refund", "invoice"]
  - name: so is an invalid output
    mocks: {pay: {text: what}, refund: {}, invoice: {}}
    expect:
      - order == ["pay", "refund", "invoice"]
  - name: a step rescued by its fallback is not compensated as if it had worked
    mocks: {pay: {error: agent_error}, invoice: {}}
    expect:
      - order == ["pay", "invoice"]
---
flow:
  steps: [{call: pay, idempotent: true, retry: 2, compensate: [{call: refund}]}]
tests:
  - name: an unknown outcome is remembered through later attempts
    mocks: {pay: [{error: timeout}, {error: unreachable}], refund: {text: ok}}
    expect:
      - order == ["pay", "pay", "refund"]
  - name: a later attempt that succeeds settles it
    mocks: {pay: [{error: timeout}, {text: ok}]}
    expect:
      - order == ["pay", "pay"]
---
flow:
  steps:
    - {call: outer, compensate: [{call: never}]}
    - retry: 2
      steps:
        - {call: hold, idempotent: true, compensate: [{call: release, idempotent: true}]}
        - {call: check, read_only: true, retry: 1}
      fallback: [{call: rescue}]
tests:
  - name: a group is compensated before each retry and before its fallback
    mocks: {outer: {}, hold: {}, release: {}, check: {error: agent_error}, rescue: {}}
    expect:
      - order == ["outer", "hold", "check", "release", "hold", "check", "release", "rescue"]
---
flow:
  steps:
    - {steps: [{call: a, compensate: [{call: undo_a}]}], compensate: [{call: undo_group}]}
    - {fail: no, fallback: [{call: b, compensate: [{call: undo_b}]}]}
    - {fail: stop}
tests:
  - name: steps in a group or a fallback that succeeded are compensated with the run
    mocks: {a: {}, b: {}, undo_a: {}, undo_b: {}, undo_group: {}}
    expect:
      - order == ["a", "b", "undo_b", "undo_group", "undo_a"]
---
flow:
  steps:
    - {optional: true, steps: [{call: a, compensate: [{call: undo}]}, {fail: no}]}
    - {call: b}
tests:
  - name: an optional group that fails is compensated before the flow goes on
    mocks: {a: {}, b: {}, undo: {}}
    expect:
      - order == ["a", "undo", "b"]
---
flow:
  steps:
    - race: 1
      parallel:
        - steps: [{call: a, compensate: [{call: undo_a}]}, {wait: 1h}]
        - steps: [{wait: 1s}, {call: b, compensate: [{call: never}]}]
    - call: next
tests:
  - name: a branch that lost a race is compensated
    mocks: {a: {}, b: {}, undo_a: {}, next: {}}
    expect:
      - order == ["a", "b", "undo_a", "next"]
---
flow:
  steps:
    - id: each
      foreach: [a, b, c]
      concurrency: 1
      tolerate: 1
      steps:
        - {call: hold, compensate: [{call: release, text: "${{ item }}"}]}
        - {if: item in input.bad, fail: no}
tests:
  - name: an item that fails is compensated alone
    input: {bad: [b]}
    mocks: {hold: {}, release: {}}
    expect:
      - order == ["each[0].hold", "each[1].hold", "each[1].release", "each[2].hold"]
  - name: when the whole fails, so are the items that succeeded
    input: {bad: [b, c]}
    mocks: {hold: {}, release: {}}
    expect:
      - map(calls.release, .text) == ["b", "c", "a"]
---
flow:
  steps:
    - parallel:
        - {call: slow, compensate: [{call: undo_slow}]}
        - {call: quick, compensate: [{call: undo_quick}]}
    - fail: stop
tests:
  - name: the latest is the one that ended last
    mocks: {slow: {text: ok, delay: 2s}, quick: {text: ok, delay: 1s}, undo_slow: {}, undo_quick: {}}
    expect:
      - order[2:] == ["undo_slow", "undo_quick"]
---
flow:
  steps:
    - max: 3
      until: "false"
      loop: [{id: hold, call: hold, compensate: [{call: release, text: "${{ loop.round }} ${{ steps.hold.output }}"}]}]
tests:
  - name: each round is compensated with its own values
    mocks: {hold: [{text: a}, {text: b}, {text: c}], release: {text: ok}}
    expect:
      - map(calls.release, .text) == ["3 c", "2 b", "1 a"]
---
flow:
  steps:
    - timeout: 1m
      steps: [{call: hold, compensate: [{wait: 1h}, {call: release}]}, {wait: 1d}]
tests:
  - name: a compensation outlasts the timeout that caused it
    mocks: {hold: {text: ok}, release: {text: ok}}
    expect:
      - error.type == "timeout"
      - order == ["hold", "release"]
      - run.elapsed == 61 * 60
---
flow:
  steps: [{set: done}]
  finally:
    - {call: lock, compensate: [{call: unlock}]}
    - {call: archive}
tests:
  - name: a finally that fails is compensated as any block is
    mocks: {lock: {}, archive: {error: agent_error}, unlock: {}}
    expect:
      - order == ["lock", "archive", "unlock"]
---
flow:
  steps:
    - call: move
      compensate: [{call: lock, compensate: [{call: unlock}]}, {call: move_back}]
    - fail: stop
tests:
  - name: so is a compensation that fails
    mocks: {move: {}, lock: {}, move_back: {error: agent_error}, unlock: {}}
    expect:
      - order == ["move", "lock", "move_back", "unlock"]
  - name: a compensation that succeeds is not undone
    mocks: {move: {}, lock: {}, move_back: {}}
    expect:
      - order == ["move", "lock", "move_back"]
