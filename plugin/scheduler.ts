const TIME_SLICE_MS = 4;

/** Tracks a time slice of `TIME_SLICE_MS`, after which a long loop should yield to the event loop. */
export class TimeSlice {
  private endMs = performance.now() + TIME_SLICE_MS;

  get isExpired(): boolean {
    return performance.now() > this.endMs;
  }

  async renew(): Promise<void> {
    await yieldToEventLoop();
    this.endMs = performance.now() + TIME_SLICE_MS;
  }
}

/** Maps `items` and yields to the event loop after each time slice, so that the UI thread stays responsive. */
export async function mapInTimeSlices<Item, Mapped>(
  items: Iterable<Item>,
  map: (item: Item) => Mapped,
): Promise<Mapped[]> {
  const results: Mapped[] = [];
  const slice = new TimeSlice();
  for (const item of items) {
    if (slice.isExpired) await slice.renew();
    results.push(map(item));
  }
  return results;
}

/** Resolves in a new task. It uses a message channel, because a hidden window throttles timers by up to a minute. */
export function yieldToEventLoop(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}
