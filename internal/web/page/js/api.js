import { recall, remember } from "./storage.js";
/** @import { Order, Receipt } from "./types.js" */

// The token leaves the address bar at once. It is stored, for a reload or a new
// tab, only when ralph has taken it: an old link must not replace one that works.
let token = new URLSearchParams(location.search).get("token") ?? recall("token");
history.replaceState(null, "", location.pathname + location.hash);
addEventListener("storage", ({ key, newValue }) => key === "token" && newValue && (token = newValue));

/** What ralph said in refusing a request. Its status is 0 if there was no answer. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message @param {boolean} [stale] what was on show is out of date */
  constructor(status, message, stale) {
    super(message);
    this.status = status;
    this.stale = stale;
  }
}

/** Returns the answer's text. @param {string} path @param {RequestInit} [init] */
export async function request(path, init) {
  const sent = token, headers = { Authorization: `Bearer ${sent}` };
  const silence = () => Promise.reject(new Refusal(0, "ralph does not answer. Try again once the connection is back."));
  const response = await fetch("api/" + path, { ...init, headers }).catch(silence);
  if (response.ok) {
    if (sent !== recall("token")) remember("token", sent);
    return response.text().catch(silence);
  }
  const body = await response.json().catch(() => ({}));
  if (!body.error) return silence(); // a proxy has answered in ralph's place
  throw new Refusal(response.status, body.error, body.stale);
}

/** @param {string} path @param {Order} body @returns {Promise<Receipt>} */
export const post = async (path, body) =>
  JSON.parse(await request(path, { method: "POST", body: JSON.stringify(body) }));
