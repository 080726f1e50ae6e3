import { defineConfig } from "vitest/config";

// These tests start real processes. The limits only end a hang: nothing is timed.
export default defineConfig({
  test: { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 20_000, interval: 25 } } },
});
