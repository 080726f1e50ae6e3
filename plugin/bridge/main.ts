// This is the entry point of the bridge in the `.mcpb` bundle.
import { getErrorMessage } from "../errors";
import { connect } from "./connect";

Promise.resolve({})
  .then(connect)
  .catch((error: unknown) => {
    console.error(`vaultwright: ${getErrorMessage(error)}`);
    process.exit(1);
  });
