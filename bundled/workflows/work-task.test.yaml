cases:
  - name: a task that passes is done
    params: { task: &task { id: a, title: Add sub., details: In calc.go., gates: [tests], mayEdit: [], addsTests: false, defaultGate: false, dod: warn } }
    stubs: { do: [{}], record: [{ output: [{ state: done }] }] }
    expect:
      status: succeeded
      outputs: { state: done }
      prompts: { do: [Add sub., In calc.go., "after you: tests"] }

  - name: a failure is recorded, and is no fault of the workflow
    params: { task: { <<: *task, dod: enforce } }
    stubs: { do: [{ reason: gate, text: FAIL }], record: [{ output: [{ state: failed }] }] }
    expect: { status: succeeded, visits: { record: 1 }, outputs: { state: failed } }
