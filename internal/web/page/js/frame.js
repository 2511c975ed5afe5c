// Any change draws the whole page again, at most once a frame.

let draw = () => {};
let due = false;

/** @param {() => void} page */
export function drawWith(page) {
  draw = page;
  redraw();
}

export function redraw() {
  if (due) return;
  due = true;
  const run = () => {
    due = false;
    draw();
  };
  // A hidden tab gets no frames, but its title still counts what waits.
  if (document.hidden) setTimeout(run);
  else requestAnimationFrame(run);
}

/** Draws at once, for a caller who needs the elements. */
export const drawNow = () => draw();

/** Where a pointer needs large targets. The style sheets have the same query. */
export const byThumb = () => matchMedia("(width < 760px), (pointer: coarse)").matches;

/**
 * Says which of an element's rows are on or near the screen. A long list draws only those.
 * @param {string} selector
 * @param {number} rowHeight
 * @returns {{first: number, last: number}}
 */
export function rowsInView(selector, rowHeight) {
  const top = document.querySelector(selector)?.getBoundingClientRect().top ?? -scrollY;
  return {
    first: Math.max(0, Math.floor((-top - innerHeight / 2) / rowHeight)),
    last: Math.ceil((-top + innerHeight * 1.5) / rowHeight),
  };
}
