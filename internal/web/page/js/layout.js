// Sets a plan's layers on a grid, from the top down, and finds each edge a way
// that passes behind no task.

/** @import { Task } from "./types.js" */

/**
 * @typedef {{task: Task, row: number, column: number}} Place
 * @typedef {{from: Place, to: Place, via: number}} Edge
 *   via is the column that it runs down, or a half for the gap between two
 * @typedef {{rows: (Place | undefined)[][], columns: number, places: Map<string, Place>, edges: Edge[]}} Layout
 */

/**
 * A layer with more tasks than fit across takes several rows.
 * @param {Task[]} tasks
 * @param {string[][]} layers
 * @param {number} fit
 * @returns {Layout}
 */
export function layOut(tasks, layers, fit) {
  const byID = new Map(tasks.map((task) => [task.id, task]));
  const columns = Math.min(fit, layers.reduce((most, layer) => Math.max(most, layer.length), 1));
  /** @type {Layout} */
  const layout = { rows: [], columns, places: new Map(), edges: [] };
  const needed = (/** @type {Task} */ task) => task.needs.flatMap((id) => layout.places.get(id) ?? []);

  for (const layer of layers) {
    const members = layer.flatMap((id) => byID.get(id) ?? []);
    for (let start = 0; start < members.length; start += columns) {
      const wishes = members.slice(start, start + columns).map((task, i) => {
        const above = needed(task);
        const column = above.length ? above.reduce((sum, place) => sum + place.column, 0) / above.length : i;
        return { task, column };
      });
      const row = Array(columns).fill(undefined);
      for (const { task, column } of spread(wishes, columns)) {
        layout.places.set(task.id, (row[column] = { task, column, row: layout.rows.length }));
      }
      layout.rows.push(row);
    }
  }
  for (const to of layout.places.values()) {
    for (const from of needed(to.task)) layout.edges.push({ from, to, via: wayDown(layout, from, to) });
  }
  return layout;
}

/**
 * Gives each task a column of its own, as near as can be to its wish.
 * @param {{task: Task, column: number}[]} wishes
 * @param {number} columns
 */
function spread(wishes, columns) {
  let free = 0;
  return wishes.toSorted((a, b) => a.column - b.column).map(({ task, column }, i) => {
    column = Math.min(Math.max(free, Math.round(column)), columns - (wishes.length - i));
    free = column + 1;
    return { task, column };
  });
}

/** @param {Layout} layout @param {Place} from @param {Place} to */
function wayDown({ rows, columns }, from, to) {
  const clear = (/** @type {number} */ column) => {
    for (let row = from.row + 1; row < to.row; row++) if (rows[row][column]) return false;
    return true;
  };
  const onTheLeft = from.column < to.column || (to.column > 0 && to.column === columns - 1);
  return [from.column, to.column].find(clear) ?? to.column + (onTheLeft ? -0.5 : 0.5);
}
