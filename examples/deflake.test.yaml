cases:
  - name: it never fails
    params: { command: make test }
    stubs:
      repeat: [{}]
    expect: { status: succeeded, visits: { fix: 0 } }

  - name: the fixer sees a failure
    params: { command: make test, times: 3 }
    stubs:
      repeat: [{ items: [{}, { ok: false, text: DATA RACE }, {}] }]
      fix: [{}]
      again: [{}]
    expect: { status: succeeded, prompts: { fix: [failed 1 times in 3, DATA RACE] } }

  - name: it goes on failing
    params: { command: make test, times: 2 }
    stubs:
      repeat: [{ ok: false }]
      fix: [{}]
      again: [{ ok: false }]
    expect: { status: failed, reason: exhausted, visits: { fix: 3 } }
