import type { Setting, SettingDefinition } from "obsidian";
import type { AdminContext } from "../admin/context";
import type { ClientSettings } from "../settings";
import { ClientEditor } from "./client-editor";
import { ConnectModal } from "./connect-modal";
import { ACCESS_LABELS, addButton, confirmAction, formatCount } from "./controls";

/** Builds the client list of the settings tab. */
export function buildClientRows(admin: AdminContext): SettingDefinition<never>[] {
  return [
    {
      name: "Connect a client",
      desc: "Get the command or configuration for an assistant, with a key of its own.",
      aliases: ["key", "token"],
      render: ({ controlEl }) => void addButton(controlEl, "Connect", () => new ConnectModal(admin).open()).setCta(),
    },
    ...admin.clients.all.flatMap((client) => buildApprovalRows(admin, client)),
    ...admin.clients.all.map((client): SettingDefinition<never> => ({
      name: client.name,
      desc: formatClientSummary(client),
      render({ controlEl }) {
        addButton(controlEl, "Edit", () => new ClientEditor(admin, client.id).open());
        addButton(controlEl, "Set up", () => new ConnectModal(admin, client.id).open());
        addButton(controlEl, "New key", () => confirmKeyRotation(admin, client));
        addButton(controlEl, "Revoke", () => confirmRevocation(admin, client)).setDestructive();
      },
    })),
  ];
}

function buildApprovalRows({ clients }: AdminContext, client: ClientSettings): SettingDefinition<never>[] {
  const desc = clients.describePendingChange(client);
  if (!desc) return [];
  const render = ({ controlEl }: Setting): void => {
    addButton(controlEl, "Approve", () => clients.approvePendingChange(client.id)).setDestructive();
    addButton(controlEl, "Keep restrictions", () => clients.rejectPendingChange(client));
  };
  return [{ name: `Wider permissions for ${client.name}`, desc, render }];
}

function formatClientSummary({ access, allow, deny, readOnly, block }: ClientSettings): string {
  const ruleCount = allow.length + deny.length + readOnly.length;
  const blockedLabels = block.length > 0 ? [formatCount(block.length, "blocked command")] : [];
  return [
    ACCESS_LABELS[access],
    ruleCount > 0 ? formatCount(ruleCount, "folder rule") : "whole vault",
    ...blockedLabels,
  ].join(" · ");
}

function confirmKeyRotation(admin: AdminContext, { id, name }: ClientSettings): void {
  const effect = "The old key stops working at once, and the client has to be set up again.";
  confirmAction(admin.app, { title: `Replace the key of ${name}?`, effect, confirmLabel: "Replace key" }, () => {
    admin.clients.rotateKey(id);
    new ConnectModal(admin, id).open();
  });
}

function confirmRevocation(admin: AdminContext, { id, name }: ClientSettings): void {
  const effect = "Its key stops working at once, and its rules are removed.";
  confirmAction(admin.app, { title: `Revoke ${name}?`, effect, confirmLabel: "Revoke" }, () =>
    admin.clients.revoke(id),
  );
}
