require("node:assert").match(require("lib").greeting, /^hello/);
