import { version } from "../../manifest.json";
import { connect } from "../bridge/connect";
import { getErrorMessage } from "../errors";
import { HELP } from "./flags";
import { installPlugin } from "./install";
import { getDirectoryOperand, parseOptions } from "./options";
import { serve } from "./serve";

async function main(): Promise<void> {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) return void process.stdout.write(HELP);
  if (options.version) return void process.stdout.write(`${version}\n`);
  if (options.command === "serve") return serve(getDirectoryOperand(options), options);
  if (options.command === "connect") {
    if (options.operands.length > 0)
      throw new Error('"connect" takes no folder. Name the server with --url or --port.');
    return connect(options);
  }
  if (options.command === "install") return installPlugin(getDirectoryOperand(options), options);
  throw new Error(options.command === undefined ? "Name a command." : `There is no command "${options.command}".`);
}

main().catch((error: unknown) => {
  console.error(`vaultwright: ${getErrorMessage(error)}\nSee "vaultwright --help".`);
  process.exit(1);
});
