# Each case runs the workflow with stubs in place of its commands and agents:
# one stub per visit, of which the last repeats.
cases:
  - name: the answer is reported
    params: { question: "Where does it start?" }
    stubs:
      files: [{ output: main.go }]
      answer: [{ text: In main.go. }]
    expect:
      status: succeeded
      prompts: { answer: ["Where does it start?", main.go] }
      outputs: { report: In main.go. }

  - name: an agent that says nothing is asked twice
    stubs:
      files: [{}]
      answer: [{ text: "" }]
    expect: { status: failed, reason: exhausted, visits: { answer: 2 } }
