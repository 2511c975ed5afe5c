// Keeps fresh whatever the views last asked for. The page never works out a state for itself.

import { Refusal, request } from "./api.js";
import { redraw } from "./frame.js";
/** @import { Answer } from "./types.js" */

/**
 * @typedef {object} Resource
 * @property {any} [data]
 * @property {Refusal} [error]
 * @property {string} [raw]
 * @property {string} [version]
 * @property {boolean} [behind] the data is from before this version
 * @property {boolean} wanted by the last drawing
 * @property {boolean} busy
 * @property {boolean} stale
 */

/** @type {Map<string, Resource>} */
const resources = new Map();

/**
 * Returns a route's latest answer, while drawing. With a version, it is fetched
 * again when that changes, and not at each change in the project.
 * @template T
 * @param {string} path
 * @param {string} [version]
 * @returns {Answer<T>}
 */
export function use(path, version) {
  const known = resources.get(path), resource = known ?? { wanted: true, busy: false, stale: false };
  const fresh = known && known.version === version;
  resources.set(path, Object.assign(resource, { wanted: true, version }));
  if (!fresh) load(path, Object.assign(resource, { behind: true }));
  return resource;
}

/** Forgets what the last drawing did not use. */
export function sweep() {
  for (const [path, resource] of resources) {
    if (!resource.wanted) resources.delete(path);
    resource.wanted = false;
  }
}

export function refresh() {
  for (const [path, resource] of resources) if (resource.version === undefined || resource.error) load(path, resource);
}

/** Ends the requests that a lost connection has left hanging, which would keep old answers on show. */
let underWay = new AbortController();

/** @param {string} path @param {Resource} resource */
async function load(path, resource) {
  resource.stale = true;
  if (resource.busy) return;
  resource.busy = true;
  while (resource.stale && resources.get(path) === resource) {
    resource.stale = false;
    const began = performance.now(), { signal } = underWay, { version } = resource;
    try {
      const raw = await request(path, { signal: AbortSignal.any([signal, AbortSignal.timeout(60_000)]) });
      if (raw !== resource.raw) Object.assign(resource, { raw, data: JSON.parse(raw) });
      Object.assign(resource, { error: undefined, behind: version !== resource.version });
    } catch (error) {
      if (signal.aborted) {
        resource.stale = true;
        continue;
      }
      resource.error = error instanceof Refusal ? error : new Refusal(0, "ralph's answer was cut off.");
    }
    redraw();
    // Resting in proportion leaves most of the machine to the build, however large the plan.
    await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 100 + 4 * (performance.now() - began))));
  }
  resource.busy = false;
}

export const connection = { lost: false };

let pulse = "";

/**
 * Asks, again and again, whether anything has changed. A stream would hold one of
 * the six connections that a browser gives all of a server's windows between them.
 */
export async function followChanges() {
  const before = pulse;
  pulse = await request("pulse", { signal: AbortSignal.timeout(4000) }).catch((error) => (error.status ? "no" : ""));
  if (connection.lost && pulse) {
    underWay.abort();
    underWay = new AbortController();
  }
  connection.lost = !pulse;
  if (pulse !== before) {
    redraw();
    refresh();
  }
  setTimeout(followChanges, document.hidden || pulse === "no" ? 2000 : 400);
}
