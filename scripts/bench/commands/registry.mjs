// Lists the commands of a server and determines which of them the core executes.
import { readFileSync } from "node:fs";
import { resolveFromRoot } from "../root.mjs";

/** Returns `[{command, isWrite, needs}]`, where `needs` names the missing requirement of an untimed command. */
export async function listCommands(send) {
  const { commands, total } = JSON.parse((await send("find_commands", {})).output);
  if (commands.length !== total) throw new Error(`find_commands lists ${commands.length} of ${total}`);
  const runs = getExecutionTargets();
  return commands.map(({ command, category }) => {
    const method = runs.get(command) ?? "";
    return { command, isWrite: method.startsWith("Write"), needs: getRequirement(method, category) };
  });
}

function getRequirement(method, category) {
  if (method.endsWith("in the binary")) return "Obsidian's binary";
  if (method.startsWith("In the plugin") || category === "workspace") return "the app's window";
  return undefined;
}

/**
 * Reads the targets from the command reference. No reply contains them, and a trial call could control the user's
 * Obsidian.
 */
function getExecutionTargets() {
  const rows = readFileSync(resolveFromRoot("docs/commands.md"), "utf8").matchAll(/^\| `([^`]+)`.*\| ([^|]+) \|$/gm);
  return new Map([...rows].map(([, command, method]) => [command, method]));
}
