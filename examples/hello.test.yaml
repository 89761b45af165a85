cases:
  - name: the flaky stage passes in the end
    stubs:
      greet: [{ output: "Hello, you!" }]
      flaky: [{ ok: false }, {}]
    expect: { status: succeeded, outputs: { report: "Hello, you! The flaky stage passed on visit 2." } }

  - name: it never passes
    stubs:
      greet: [{ output: "Hello, you!" }]
      flaky: [{ ok: false }]
    expect: { status: failed, reason: exhausted, visits: { flaky: 5, join: 0 } }
