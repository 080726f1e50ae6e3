export function measureReady({ readyMs }) {
  return [{ label: "Ready", value: readyMs, unit: "ms" }];
}
