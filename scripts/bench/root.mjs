import { resolve } from "node:path";
import { root } from "../setup.mjs";

export const resolveFromRoot = (...parts) => resolve(root, ...parts);
