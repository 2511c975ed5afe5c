// Keeps fresh whatever the views last asked for. An event only says that it is
// time to ask again: the page never works out a state for itself.

import { follow, Refusal, request } from "./api.js";
import { redraw } from "./frame.js";

/** @typedef {{data?: any, error?: Refusal, raw?: string, version?: string, wanted: boolean, busy: boolean, stale: boolean}} Resource */

/** @type {Map<string, Resource>} */
const resources = new Map();

/**
 * Returns a route's latest answer, while drawing. With a version, it is fetched
 * again when that changes, and not at each event.
 * @param {string} path
 * @param {string} [version]
 * @returns {{data?: any, error?: Refusal}}
 */
export function use(path, version) {
  const known = resources.get(path), resource = known ?? { wanted: true, busy: false, stale: false };
  const fresh = known && known.version === version;
  resources.set(path, Object.assign(resource, { wanted: true, version }));
  if (!fresh) load(path, resource);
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

/** @param {string} path @param {Resource} resource */
async function load(path, resource) {
  resource.stale = true;
  if (resource.busy) return;
  resource.busy = true;
  while (resource.stale && resources.get(path) === resource) {
    resource.stale = false;
    const began = performance.now();
    try {
      const raw = await (await request(path)).text();
      if (raw !== resource.raw) Object.assign(resource, { raw, data: JSON.parse(raw) });
      resource.error = undefined;
    } catch (error) {
      resource.error = error instanceof Refusal ? error : new Refusal(0, "ralph's answer was cut off.");
    }
    redraw();
    // Resting in proportion leaves most of the machine to the build, however large the plan.
    await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 100 + 4 * (performance.now() - began))));
  }
  resource.busy = false;
}

export const feed = { lost: false };

/** @type {AbortController | undefined} */
let following;

/**
 * Follows the journal while the tab shows. A browser gives all of a server's
 * tabs six connections between them, so a hidden one holds none.
 * @param {number} after
 */
export function followJournal(after) {
  if (document.hidden) {
    following?.abort();
    following = undefined;
  } else if (!following) {
    following = new AbortController();
    const connection = (/** @type {boolean} */ lost) => () => {
      feed.lost = lost;
      refresh();
    };
    follow("events", following.signal, { after, opened: connection(false), lost: connection(true), event: refresh });
  }
}
