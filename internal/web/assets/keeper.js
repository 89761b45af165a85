// A shared worker that holds the token that can act, across tabs and reloads. A browser's
// storage would not do: it is written to files, and a confined agent can read those.

let token = null;

onconnect = ({ ports: [port] }) => {
  port.onmessage = ({ data, ports: [reply] }) => reply.postMessage((token = data ?? token));
};
