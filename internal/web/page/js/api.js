// The token leaves the address bar at once. Storage is for this port alone, and
// lets a reload or a new tab carry on.
const given = new URLSearchParams(location.search).get("token");
history.replaceState(null, "", location.pathname + location.hash);
if (given) remember("token", given);
const token = given ?? recall("token");

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null; // the browser forbids storage
  }
}

/** @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // It then lasts as long as the page.
  }
}

/** What ralph said in refusing a request. Its status is 0 if there was no answer. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message @param {boolean} [stale] what was on show is out of date */
  constructor(status, message, stale) {
    super(message);
    this.status = status;
    this.stale = stale;
  }
}

/** @param {string} path @param {RequestInit} [init] */
export async function request(path, init) {
  const response = await fetch("api/" + path, { ...init, headers: { ...init?.headers, Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Refusal(0, "ralph does not answer. Is ralph serve still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  throw new Refusal(response.status, body.error ?? response.statusText, body.stale);
}

/**
 * @param {string} path
 * @param {import("./types.js").Order} body
 * @returns {Promise<{id?: string, message: string}>}
 */
export const post = async (path, body) => (await request(path, { method: "POST", body: JSON.stringify(body) })).json();

/** @param {string} id */
export const taskPath = (id) => "tasks/" + encodeURIComponent(id);

/**
 * Follows server-sent events until the signal, and connects again whenever that
 * fails. EventSource would not do: it cannot send the token in a header.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {{after?: number, opened: () => void, lost?: () => void, event: (data: any) => void}} on
 */
export async function follow(path, signal, on) {
  let last = on.after?.toString();
  for (let wait = 250; !signal.aborted; wait = Math.min(wait * 2, 5000)) {
    try {
      const response = await request(path, { signal, headers: last ? { "Last-Event-ID": last } : {} });
      const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
      on.opened();
      for (let rest = "", chunk; !(chunk = await reader.read()).done; wait = 250) {
        const frames = (rest + chunk.value).split("\n\n");
        rest = frames.pop() ?? "";
        for (const frame of frames) {
          const fields = Object.fromEntries(frame.split("\n").map((line) => [line.split(":", 1)[0], line.slice(line.indexOf(":") + 2)]));
          last = fields.id ?? last;
          if (fields.data) on.event(JSON.parse(fields.data));
        }
      }
    } catch (error) {
      if (!(error instanceof Refusal || error instanceof TypeError || signal.aborted)) throw error;
    }
    if (!signal.aborted) on.lost?.();
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
