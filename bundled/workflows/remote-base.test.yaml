cases:
  - name: the tip is given
    stubs: { fetch: [{ text: main abc }] }
    expect: { outputs: { branch: main, commit: abc, problem: null } }

  - name: there is no token
    stubs: { fetch: [{ ok: false, text: There is no GitHub token. }] }
    expect: { status: failed, outputs: { problem: There is no GitHub token. } }
