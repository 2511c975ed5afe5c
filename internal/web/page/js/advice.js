// ralph's messages name commands and flags. This says the same in the page's own controls.

/** What stands for each command. It is empty where the page shows that already. @type {Record<string, string>} */
const controls = {
  build: "", logs: "", diff: "", "task done": "",
  approve: "Approve lands its work.",
  tell: "Use Tell to say how it should go on.",
  "turn send": "Use Send a turn to have the agent work on it.",
  "task retry": "Use Retry to go on with it.",
  "run mode": "Switch the mode to Auto to go on.",
  "jobs cancel": "Use Cancel job to give it up.",
  jobs: "Jobs lists them all.",
  status: "Plan shows how each task stands.",
  review: "It is in the inbox.",
  "task add": "Type a goal, and an agent writes one.",
};

const config = ".ralph/config.toml";

/** Flags, of which the page has none. @type {[RegExp, string][]} */
const settings = [
  [/Name one with --verify[^]*--no-verify/, `Name one in ${config}, as in verify = ["make test"].`],
  [/pass --agent \S+\sor put/, "put"],
  [/--(agent|branch) (\w+)/, `$1 = "$2" in ${config}`],
];

/** A line's last clause, if that ends in a command. */
const advice = /(^|[.;] |, or )((?:(?!, or )[^.;]|[.;]\S)*): ralph (.*)$/;

/** @param {string} line */
function reword(line) {
  return line.replace(advice, (_, before, lead, command) => {
    const known = Object.keys(controls).find((name) => (command + " ").startsWith(name + " "));
    const words = known ? controls[known] : `That takes a terminal (${lead}: ralph ${command}).`;
    return ((before && ". ") + words).trimEnd();
  });
}

/**
 * @param {string} message
 * @returns {{words: string, needsBuild: boolean}}
 */
export function forPage(message) {
  const [own, ...agents] = message.split(/(?<= asks: )/); // an agent's words stay as they are
  const lines = settings.reduce((words, [flag, key]) => words.replace(flag, key), own).split("\n");
  return {
    words: lines.map(reword).filter(Boolean).join("\n") + agents.join(""),
    needsBuild: /: ralph build\b(?! --goal)/.test(own),
  };
}
