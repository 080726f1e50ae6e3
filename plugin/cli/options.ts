import { statSync } from "node:fs";
import { parseArgs } from "node:util";
import { MAX_PORT } from "../server/http/listen";
import { FLAGS, type FlagValues } from "./flags";

export interface Options extends Omit<FlagValues, "port" | "config-dir"> {
  command: string | undefined;
  operands: string[];
  port: number | undefined;
  configDir: string;
}

export function parseOptions(args: string[]): Options {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  const { port, "config-dir": configDir, ...rest } = values;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= MAX_PORT)) {
    throw new Error(`--port takes a number up to ${MAX_PORT}, not "${port}".`);
  }
  if (!/^[a-z]{2,3}(-[a-z\d]+)*$/i.test(rest.language)) {
    throw new Error(`--language takes a code such as de or pt-BR, not "${rest.language}".`);
  }
  if (!/^\.[^./\\][^/\\]*$/.test(configDir)) {
    throw new Error(`--config-dir takes a name that starts with a dot, not "${configDir}".`);
  }
  const [command, ...operands] = positionals;
  return { ...rest, command, operands, configDir, port: port === undefined ? undefined : Number(port) };
}

export function getDirectoryOperand({ command, operands }: Options): string {
  const [directory = command === "serve" ? process.env.OBSIDIAN_VAULT_PATH : undefined] = operands;
  if (directory === undefined || operands.length > 1) throw new Error(`"${command}" takes one folder.`);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new Error(`There is no folder at ${directory}.`);
  return directory;
}
