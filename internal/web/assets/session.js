// This browser's tokens. Both are for this origin alone, port included, which a cookie would not be.

const policy = window.trustedTypes?.createPolicy("keeper", { createScriptURL: () => "assets/keeper.js" });
const keeper = window.SharedWorker && new SharedWorker(policy?.createScriptURL("") ?? "assets/keeper.js", { extendedLifetime: true });
let own = null;

/** Gives the keeper a token, or with null none, and returns the one that it then holds. */
function keep(token) {
  const { port1, port2 } = new MessageChannel();
  keeper.port.postMessage(token, [port2]);
  return new Promise((resolve) => (port1.onmessage = ({ data }) => resolve(data)));
}

export function remember({ token, readToken }) {
  localStorage.token = readToken;
  own = token;
  if (keeper) keep(token);
}

export const readToken = () => localStorage.token;

/** Once every tab has been closed, only the token that reads is left, and the server says so. */
export const actToken = async () => (keeper && (await keep(null))) || own || readToken();
