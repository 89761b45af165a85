// node graph.mjs chain|fan|loop STEPS AT_ONCE SCRIPT
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import { Annotation, END, Send, START, StateGraph } from "@langchain/langgraph";
import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";

const [shape, size, atOnce, script] = process.argv.slice(2);
const steps = Array.from({ length: Number(size) }, (_, i) => i + 1);

async function command(step) {
  const [program, ...args] = script.replaceAll("@", step).split(" ");
  await promisify(execFile)(program, args);
  console.log(`ran s${step}`);
  return { done: 1 };
}

const graph = new StateGraph(Annotation.Root({ done: Annotation({ reducer: (a, b) => a + b, default: () => 0 }) }));
if (shape === "chain") {
  for (const step of steps) {
    graph.addNode(`s${step}`, () => command(step)).addEdge(step > 1 ? `s${step - 1}` : START, `s${step}`);
  }
} else if (shape === "fan") {
  graph.addNode("each", ({ step }) => command(step)).addConditionalEdges(START, () => steps.map((step) => new Send("each", { step })));
} else {
  graph.addNode("count", () => ({ done: 1 })).addEdge(START, "count");
  graph.addConditionalEdges("count", ({ done }) => (done < steps.length ? "count" : END));
}

const { done } = await graph.compile({ checkpointer: SqliteSaver.fromConnString(`${process.env.HOME}/checkpoints.db`) }).invoke(
  { done: 0 },
  { configurable: { thread_id: randomUUID() }, durability: "sync", maxConcurrency: Number(atOnce), recursionLimit: steps.length + 10 },
);
console.log(`counted: ${done}`);
