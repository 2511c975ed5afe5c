import { h } from "./dom.js";

const ring = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";

// Each state has a shape of its own, so that none is told by colour alone.
const paths = {
  done: ring + "M5.25 8.25l2 2l3.5-4",
  failed: ring + "M5.75 5.75l4.5 4.5m0-4.5l-4.5 4.5",
  skipped: ring + "M5 8h6",
  ready: ring,
  later: "M6.4 1.95a6.25 6.25 0 0 1 3.2 0M12.4 3.6a6.25 6.25 0 0 1 1.65 2.8" +
    "M14.05 9.6a6.25 6.25 0 0 1-1.65 2.8M9.6 14.05a6.25 6.25 0 0 1-3.2 0" +
    "M3.6 12.4a6.25 6.25 0 0 1-1.65-2.8M1.95 6.4a6.25 6.25 0 0 1 1.65-2.8",
  running: "M8 1.75a6.25 6.25 0 1 1-6.25 6.25",
  verifying: "M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5M10.5 10.5l3.5 3.5",
  waits: "M8 1.25l6.75 6.75l-6.75 6.75l-6.75-6.75zM8 5.25v3M8 10.6v.1",
  graph: "M6 2h4v3.5h-4zM1.75 10.5h4v3.5h-4zM10.25 10.5h4v3.5h-4zM8 5.5v2.5M3.75 10.5v-2.5h8.5v2.5",
  timeline: "M2 3.5h6M5 8h7M9 12.5h5",
  inbox: "M2 9l1.75-6h8.5l1.75 6v4h-12zM2 9h3.5l.75 1.5h3.5l.75-1.5h3.5",
  jobs: "M9 1.5l-6 7.5h4.5l-.5 5.5l6-7.5h-4.5z",
  runs: ring + "M8 4.75v3.25l2.25 1.5",
  theme: ring + "M8 1.75v12.5M8 5.5l3-2.9M8 9l5.2-4.6M8 12.5l6.1-5.3",
  help: ring + "M6.25 6.4a1.75 1.75 0 1 1 2.6 1.5c-.6.35-.85.6-.85 1.1M8 11.2v.1",
  branch: "M4.5 2v8.5M4.5 10.5a1.75 1.75 0 1 0 0 3.5a1.75 1.75 0 0 0 0-3.5" +
    "M11.5 2.5a1.75 1.75 0 1 0 0 3.5a1.75 1.75 0 0 0 0-3.5M11.5 6c0 3.5-3 5.5-5.25 6",
  start: "M4.5 2.75l8.5 5.25l-8.5 5.25z",
  add: "M8 3v10M3 8h10",
  person: "M8 2a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5M2.5 14c.5-3 2.5-4.25 5.5-4.25s5 1.25 5.5 4.25",
  stop: "M4 4h8v8h-8z",
  approve: "M3 8.5l3.25 3.25l6.75-7.5",
  reject: "M6 3l-3.5 3.5l3.5 3.5M2.5 6.5h7.5a3.25 3.25 0 0 1 0 6.5h-2",
  turn: "M2 3h12v8h-6.5l-3 2.75v-2.75h-2.5z",
  tell: "M2 3h12v8h-6.5l-3 2.75v-2.75h-2.5zM5 7h6",
  retry: "M13.25 8a5.25 5.25 0 1 1-1.75-3.9M12 1.5v3h-3",
  cancel: "M4 4l8 8m0-8l-8 8",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  chevron: "M6 4l4 4l-4 4",
};

/** @typedef {keyof typeof paths} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  h("svg.icon", { class: "icon-" + name, viewBox: "0 0 16 16", "aria-hidden": "true" }, h("path", { d: paths[name] }));
