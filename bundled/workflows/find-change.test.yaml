cases:
  - name: a change is found
    stubs: { find: [{ text: "abc\nsrc\n   3" }] }
    expect: { outputs: { since: abc, path: src, files: 3, problem: null } }

  - name: the target is unknown
    stubs: { find: [{ ok: false, text: x is neither a revision nor a path }] }
    expect: { status: failed, outputs: { problem: x is neither a revision nor a path } }
