import type { SettingDefinition } from "obsidian";
import type { RuleReportKind } from "../../pkg/vaultwright";
import type { AdminContext } from "../admin/context";
import { addButton, confirmAction } from "./controls";

const TITLES: Record<RuleReportKind, string> = {
  unmatched: "Matches nothing",
  renamed: "Follows a rename",
  lost: "Covers the whole vault",
};

/** Builds one settings row for each path rule report. */
export function buildRuleRows(admin: AdminContext): SettingDefinition<never>[] {
  return admin.ruleReports.all.map(({ kind, rule, message, releaseTarget }) => ({
    name: `${TITLES[kind]}: ${rule}`,
    desc: message,
    render({ controlEl }) {
      if (releaseTarget) addButton(controlEl, "Release", () => confirmRelease(admin, kind, releaseTarget));
    },
  }));
}

function confirmRelease(admin: AdminContext, kind: RuleReportKind, target: string): void {
  const effect =
    kind === "lost"
      ? "The rule will cover only its own path. Notes that were moved away from there lose its protection."
      : "Rules will no longer cover this path because of where it came from.";
  confirmAction(admin.app, { title: `Release ${target}?`, effect, confirmLabel: "Release" }, () => {
    void admin.ruleReports.release(target);
  });
}
