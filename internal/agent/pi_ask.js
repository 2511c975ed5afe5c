// An extension for pi, which by itself runs every tool unasked.
const harmless = ["read", "grep", "find", "ls"];

export default (pi) =>
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    if (harmless.includes(toolName)) return;
    const what = input.command ?? input.path ?? JSON.stringify(input);
    if (!(await ui.confirm(`Allow ${toolName}?`, String(what)))) {
      return { block: true, reason: "The user said no." };
    }
  });
