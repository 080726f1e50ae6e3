// A figure group is a function `(running, vault, options)` that returns table rows: `{label, value, unit}` for a
// measurement, or `{label, text, failures}` for a call count. A row with `isMinor` is printed only if another server
// has the same row without `isMinor`.
import { measureBase } from "./bases.mjs";
import { measureCommands } from "./commands.mjs";
import { measureContext, measureSignals } from "./context.mjs";
import { measureAppend, measureProperty } from "./edit.mjs";
import { measureMemory } from "./memory.mjs";
import { measureMove } from "./move.mjs";
import { measureRead } from "./read.mjs";
import { measureReady } from "./ready.mjs";
import { measureRelevance } from "./relevance.mjs";
import { measureRules } from "./rules.mjs";
import { measureSearch } from "./search.mjs";
import { measureCards, measurePlan } from "./study.mjs";
import { measureSurfaces } from "./surfaces.mjs";
import { measureTools } from "./tools.mjs";

/**
 * The groups are in execution order. Writes follow reads, and memory is measured last to include the whole workload.
 */
export const FIGURES = {
  ready: { measure: measureReady },
  search: { measure: measureSearch },
  rules: { measure: measureRules },
  base: { measure: measureBase },
  read: { measure: measureRead },
  tools: { measure: measureTools },
  relevance: { measure: measureRelevance, needsJudgements: true },
  context: { measure: measureContext, needsJudgements: true },
  signals: { measure: measureSignals, needsJudgements: true },
  append: { measure: measureAppend },
  property: { measure: measureProperty },
  surfaces: { measure: measureSurfaces },
  commands: { measure: measureCommands, isOnRequest: true },
  move: { measure: measureMove },
  cards: { measure: measureCards },
  plan: { measure: measurePlan },
  memory: { measure: measureMemory },
};
