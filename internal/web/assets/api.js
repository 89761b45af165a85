// The server. A token is only ever sent as a header.
import { repeat } from "./dom.js";
import { actToken, readToken, remember } from "./session.js";

async function request(path, { token = readToken(), headers, ...options }) {
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${token}`, ...headers } });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

export const get = async (path, query = {}) => (await request(`${path}?${new URLSearchParams(query)}`, {})).json();

export async function post(path, body = {}, ticket) {
  const token = ticket ?? (await actToken());
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", body: JSON.stringify(body), headers, token })).json();
}

export async function signIn(ticket) {
  remember(await post("sign-in", {}, ticket));
}

/** Yields the id and data of each server-sent event. EventSource cannot send a token. */
async function* events(path, lastId, signal) {
  const response = await request(path, { signal, headers: { "Last-Event-ID": lastId } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const blocks = (rest + chunk.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, id, data] = block.match(/^id: (\d+)\ndata: (.*)$/s) ?? [];
      if (id) yield { id, data: JSON.parse(data) };
    }
  }
}

/** Where a run's page gets what it shows. archive.js has the other kind, which cannot act. */
export function liveRun(id) {
  const run = `runs/${encodeURIComponent(id)}`;
  return {
    step: (at) => get(`${run}/step`, { at }),
    log: (at, to) => get(`${run}/log`, { at, to }),
    diff: (stage) => get(`${run}/diff`, { stage }),
    act: (action, body) => post(`${run}/${action}`, body),

    /** Gives hear each update after a moment, until the signal, and tells lost of a broken connection. */
    follow(after, signal, hear, lost) {
      repeat(signal, 1000, async () => {
        try {
          for await (const event of events(`${run}/events`, after, signal)) {
            after = event.id;
            hear(event.data);
          }
        } catch (error) {
          if (!signal.aborted) lost(error);
        }
      });
    },
  };
}
