import { type JsonObject, type RequestId, type Message, META_KEY_PREFIX } from "./messages";

const LIST_NAMES = ["tools", "prompts", "resources"];

/** Sends `list_changed` notifications. The bridge owns the subscriptions, so they persist across plugin restarts. */
export class ListChangedNotifier {
  private isLegacyClient = false;
  /** Maps each subscription id to the names of its lists. */
  private readonly subscriptions = new Map<RequestId, string[]>();

  constructor(private readonly writeMessage: (message: Message) => void) {}

  /** Adds the `listChanged` capabilities to `result` if `method` is a handshake. */
  addCapabilities(method: string | undefined, result: JsonObject): void {
    if (method !== "initialize" && method !== "server/discover") return;
    this.isLegacyClient ||= method === "initialize";
    const listCapabilities = Object.fromEntries(LIST_NAMES.map((listName) => [listName, { listChanged: true }]));
    result.capabilities = { ...(result.capabilities as JsonObject), ...listCapabilities };
  }

  subscribe(id: RequestId, { params }: Message): void {
    const requestedLists = LIST_NAMES.filter(
      (listName) => (params?.notifications as JsonObject | undefined)?.[getSubscriptionFlag(listName)] === true,
    );
    this.subscriptions.set(id, requestedLists);
    this.writeMessage({
      method: "notifications/subscriptions/acknowledged",
      params: {
        ...createSubscriptionMeta(id),
        notifications: Object.fromEntries(requestedLists.map((listName) => [getSubscriptionFlag(listName), true])),
      },
    });
  }

  unsubscribe(id: RequestId): void {
    this.subscriptions.delete(id);
  }

  notifyListsChanged(): void {
    if (this.isLegacyClient)
      for (const listName of LIST_NAMES) this.writeMessage({ method: getNotificationMethod(listName) });
    for (const [id, lists] of this.subscriptions) {
      for (const listName of lists)
        this.writeMessage({ method: getNotificationMethod(listName), params: createSubscriptionMeta(id) });
    }
  }
}

function getSubscriptionFlag(listName: string): string {
  return `${listName}ListChanged`;
}

function getNotificationMethod(listName: string): string {
  return `notifications/${listName}/list_changed`;
}

function createSubscriptionMeta(subscriptionId: RequestId): JsonObject {
  return { _meta: { [`${META_KEY_PREFIX}subscriptionId`]: subscriptionId } };
}
