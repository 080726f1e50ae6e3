/** Runs at most `maxConcurrency` tasks at a time. The others start in call order. */
export class ConcurrencyLimiter {
  private readonly queue: (() => void)[] = [];
  private runningCount = 0;

  constructor(private readonly maxConcurrency: number) {}

  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.runningCount < this.maxConcurrency) this.runningCount++;
    else await new Promise<void>((start) => this.queue.push(start));
    try {
      return await task();
    } finally {
      const startNext = this.queue.shift();
      if (startNext) startNext();
      else this.runningCount--;
    }
  }
}
