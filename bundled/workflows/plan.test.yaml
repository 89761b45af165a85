cases:
  - name: a plan that is refused goes back to the planner
    params: { goal: Add sub. }
    stubs:
      gates: [{ output: [{ name: tests, description: They pass. }] }]
      board: [{ output: [{ id: old, title: Add add., state: done }] }]
      draft: [{ output: { tasks: [{ id: sub, title: Write sub. }] } }]
      add: [{ reason: error, text: there is no such gate }, { output: [{ id: sub, title: Write sub., gates: [tests] }] }]
    expect:
      status: succeeded
      prompts: { draft@1: ["tests: They pass.", "old (done)"], draft@2: there is no such gate }
      outputs: { report: { contains: "- sub: Write sub. (gates: tests)" } }

  - name: no tasks is no plan
    params: { goal: Make it better. }
    stubs: { gates: [{}], board: [{}], draft: [{ output: { tasks: [], notes: Too vague. } }], add: [{ output: [] }] }
    expect: { reason: gate, visits: { draft: 1 }, outputs: { report: { contains: Too vague. } } }

  - name: three plans that are refused end it
    params: { goal: Add sub. }
    stubs: { gates: [{}], board: [{}], draft: [{ output: { tasks: [] } }], add: [{ reason: error }] }
    expect: { reason: exhausted, visits: { draft: 3 } }
