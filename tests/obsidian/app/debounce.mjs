/** Without `resetTimer`, `wait` is measured from the first call instead of the last. */
export function debounce(callback, wait = 0, resetTimer = false) {
  let timer = null;
  let latestArgs;
  const debounced = (...args) => {
    latestArgs = args;
    if (resetTimer) debounced.cancel();
    timer ??= setTimeout(debounced.run, wait);
    return debounced;
  };
  debounced.cancel = () => {
    clearTimeout(timer);
    timer = null;
    return debounced;
  };
  debounced.run = () => {
    if (timer === null) return undefined;
    debounced.cancel();
    return callback(...latestArgs);
  };
  return debounced;
}
