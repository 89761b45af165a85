workflow: fixer-loop
cases:
  - name: no test command is found
    stubs:
      detect: [{ ok: false, text: No test command found }]
    expect: { status: failed, visits: { check: 0, review: 0, fix: 0 } }

  - name: already green
    stubs:
      detect: &detected [{ output: [{ name: tests, ok: true, text: "make test\n" }] }]
      check: [{}]
    expect: { status: succeeded, visits: { inventory: 0, review: 0, fix: 0, verify: 0 } }

  - name: the only pass allowed succeeds, and one finding needs no triage
    params: { max-iterations: 1 }
    stubs:
      detect: *detected
      check: &red [{ ok: false, text: "FAIL TestAdd" }]
      inventory: &recorded [{ output: [{ name: same-tests, ok: true, text: "e69de29\n" }] }]
      review: &one [{ text: "- add.go:3: subtracts" }]
      fix: [{}]
      verify: [{}]
    expect:
      status: succeeded
      visits: { triage: 0, fix: 1 }
      prompts: { review: FAIL TestAdd, fix: "add.go:3: subtracts" }

  - name: a given command is not looked for, and allowing test edits takes no inventory
    params: { test-command: ./ci.sh, allow-test-edits: true }
    stubs: { check: *red, review: *one, fix: [{}], verify: [{}] }
    expect: { status: succeeded, visits: { detect: 0, inventory: 0 }, prompts: { fix: ./ci.sh } }

  - name: no agent runs without an inventory
    stubs: { detect: *detected, check: *red, inventory: [{ ok: false }] }
    expect: { status: failed, visits: { review: 0, fix: 0 } }

  - name: several findings are triaged
    stubs:
      detect: *detected
      check: *red
      inventory: *recorded
      review: &two [{ text: "- add.go:3: subtracts\n- add.go:9: a guess" }]
      triage: [{ text: "- add.go:3: confirmed" }]
      fix: [{}]
      verify: [{}]
    expect: { status: succeeded, prompts: { triage: a guess, fix: confirmed } }

  - name: a failed triage leaves the review's findings
    stubs:
      { detect: *detected, check: *red, inventory: *recorded, review: *two, triage: [{ ok: false }], fix: [{}], verify: [{}] }
    expect: { status: succeeded, prompts: { fix: a guess } }

  - name: a failed review still reaches the fixer
    stubs: { detect: *detected, check: *red, inventory: *recorded, review: [{ ok: false }], fix: [{}], verify: [{}] }
    expect: { status: succeeded, visits: { triage: 0 }, prompts: { fix: FAIL TestAdd } }

  - name: the gate decides, even when the fixer fails
    stubs: { detect: *detected, check: *red, inventory: *recorded, review: *one, fix: [{ ok: false }], verify: [{}] }
    expect: { status: succeeded }

  - name: the second pass works from the new failure
    stubs:
      detect: *detected
      check: *red
      inventory: *recorded
      review: *one
      fix: [{ text: I changed the sign. }]
      verify: [{ ok: false, text: FAIL TestSub }, {}]
    expect:
      status: succeeded
      visits: { check: 1, inventory: 1, review: 2, fix: 2 }
      prompts: { review: I changed the sign., fix: FAIL TestSub }

  - name: a changed inventory goes to the fixer without a review
    stubs:
      detect: *detected
      check: *red
      inventory: *recorded
      review: *one
      fix: [{}]
      verify:
        - ok: false
          text: "was: Go package ./add"
          output: [{ name: tests, ok: true, text: "" }, { name: same-tests, ok: false, text: "was: Go package ./add" }]
        - {}
    expect: { status: succeeded, visits: { review: 1, fix: 2 }, prompts: { fix: "was: Go package ./add" } }

  - name: never green
    params: { max-iterations: 2 }
    stubs: { detect: *detected, check: *red, inventory: *recorded, review: *one, fix: [{}], verify: *red }
    expect: { status: failed, visits: { fix: 2, verify: 2 } }

  - name: weakened tests are put back when it gives up
    params: { max-iterations: 1 }
    stubs:
      detect: *detected
      check: *red
      inventory: *recorded
      review: *one
      fix: [{}]
      verify: [{ ok: false, output: [{ name: tests, ok: true, text: "" }, { name: same-tests, ok: false, text: "now: package.json" }] }]
      restore: [{ text: package.json }]
    expect: { status: failed, outputs: { report: { contains: ["Put back:  package.json"] } } }
