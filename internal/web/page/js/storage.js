// The browser's storage, which is for this port alone.

/** Stands in where the browser forbids storage, or has no room. @type {Map<string, string>} */
const unsaved = new Map();

/** @param {string} name */
export function recall(name) {
  try {
    return unsaved.get(name) ?? localStorage.getItem(name) ?? "";
  } catch {
    return "";
  }
}

/** An empty value forgets the name. @param {string} name @param {string} value */
export function remember(name, value) {
  try {
    if (value) localStorage.setItem(name, value);
    else localStorage.removeItem(name);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}
