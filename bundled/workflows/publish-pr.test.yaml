cases:
  - name: it is pushed and opened
    params: &params { title: Fix sub, into: main, summary: It subtracts., command: make test, review: { open: 0, summary: Clean. } }
    run: &own { branch: fleet/fix }
    stubs: { describe: [{}], push: [{ output: { head: abc } }], open: [{ output: { url: pull/1 } }] }
    expect: { outputs: { url: pull/1, head: abc, problem: null } }

  - name: the user's branch is not pushed
    params: *params
    run: { branch: topic }
    expect: { status: failed, visits: { push: 0 }, outputs: { problem: { contains: topic is not } } }

  - name: the push is refused
    params: *params
    run: *own
    stubs: { describe: [{}], push: [{ reason: conflict }] }
    expect: { reason: conflict, visits: { open: 0 }, outputs: { problem: { contains: could not be pushed } } }
