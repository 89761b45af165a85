// Places a workflow's stages in rows, top to bottom, and finds the lines between them.

export const NODE = { width: 232, height: 60 };
const GAP = { x: 18, y: 32 }, MARGIN = 24, LANE = 16, LABEL = 190, WIDEST = 4;

/** Each stage goes one rank below the lowest that it waits for. Handoffs come last. */
function ranksOf(stages) {
  const rank = new Map(), ranks = [];
  for (const stage of stages) {
    const before = [...stage.after, ...(stage.implied ?? [])];
    const r = stage.on ? ranks.length : before.reduce((r, name) => Math.max(r, rank.get(name) + 1), 0);
    rank.set(stage.name, r);
    (ranks[r] ??= []).push(stage);
  }
  return ranks;
}

function down(from, to) {
  const [x1, y1, x2, y2] = [from.x + NODE.width / 2, from.y + NODE.height, to.x + NODE.width / 2, to.y - 2];
  return `M${x1} ${y1} C${x1} ${y1 + GAP.y * 0.7} ${x2} ${y2 - GAP.y * 0.9} ${x2} ${y2 - 5} V${y2}`;
}

/** A line that leaves by a side, runs along a lane at x, and comes back in. */
function around(from, to, x) {
  const right = x > from.x, back = to.y <= from.y;
  const side = (node) => (right ? node.x + NODE.width : node.x);
  const [y1, y2] = [from.y + NODE.height / 2 + (back ? 9 : 0), to.y + NODE.height / 2 - (back ? 9 : 0)];
  const [dx, dy] = [right ? 8 : -8, back ? -8 : 8];
  return `M${side(from)} ${y1} H${x - dx} Q${x} ${y1} ${x} ${y1 + dy} V${y2 - dy} Q${x} ${y2} ${x - dx} ${y2} H${side(to) + dx / 4}`;
}

export const pathOf = ({ from, to, lane }) => (lane === null ? down(from, to) : around(from, to, lane));

/** Returns a function that gives each line the innermost of a few lanes that is free along it. */
function lanes() {
  const bottoms = [];
  return (from, to) => {
    let lane = 0;
    while (lane < 3 && bottoms[lane] >= Math.min(from.y, to.y)) lane++;
    bottoms[lane] = Math.max(from.y, to.y, bottoms[lane] ?? 0);
    return (lane + 1.5) * LANE;
  };
}

export function layout({ stages }) {
  const ranks = ranksOf(stages), nodes = new Map(), reach = []; // how far right each rank goes
  const columns = Math.min(WIDEST, ranks.reduce((most, rank) => Math.max(most, rank.length), 1));
  const inner = columns * (NODE.width + GAP.x) - GAP.x;
  let y = MARGIN;
  ranks.forEach((members, rank) => {
    const parentX = (stage) => nodes.get(stage.after[0])?.x ?? 0;
    members.sort((a, b) => parentX(a) - parentX(b));
    for (let i = 0; i < members.length; i += WIDEST, y += NODE.height + GAP.y) {
      const row = members.slice(i, i + WIDEST), x = ((columns - row.length) * (NODE.width + GAP.x)) / 2;
      row.forEach((stage, column) => nodes.set(stage.name, { stage, rank, y, x: x + column * (NODE.width + GAP.x) }));
      reach[rank] ??= inner - x;
    }
  });

  const edges = [], [leftLane, rightLane] = [lanes(), lanes()];
  let [left, outermost] = [0, 0];
  const toLeft = (from, to) => {
    const x = -leftLane(from, to);
    left = Math.min(left, x);
    return x;
  };
  for (const node of nodes.values()) {
    for (const name of node.stage.after) {
      const from = nodes.get(name);
      edges.push({ from, to: node, lane: node.rank === from.rank + 1 ? null : toLeft(from, node) });
    }
    let loops = 0;
    node.stage.routes?.forEach((route, index) => {
      const to = nodes.get(route.to);
      if (route.kind === "jump") edges.push({ from: node, to, route, index, lane: toLeft(node, to) });
      if (route.kind !== "loop") return;
      const x = reach.slice(to.rank, node.rank + 1).reduce((a, b) => Math.max(a, b), 0) + rightLane(node, to);
      outermost = Math.max(outermost, x);
      edges.push({ from: node, to, route, index, lane: x, labelY: node.y + NODE.height / 2 + 13 + 15 * loops++ });
    });
  }
  const right = Math.max(inner, outermost && outermost + LABEL);
  return { nodes, edges, labelX: outermost + 8, left: left - MARGIN, width: right - left + 2 * MARGIN, height: y };
}
