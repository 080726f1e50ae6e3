// Collects and formats the result rows of the smoke suite.
const CHECK_TIMEOUT_MS = 30_000;

/** A check fails if it throws or times out. Its return value is reported as a remark. */
export async function createResultRow(name, check) {
  let timer;
  const hang = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error("It did not finish.")), CHECK_TIMEOUT_MS);
  });
  try {
    return { name, passed: true, remark: await Promise.race([check(), hang]) };
  } catch (error) {
    return { name, passed: false, remark: error?.message ?? String(error) };
  } finally {
    clearTimeout(timer);
  }
}

export function formatTable(rows) {
  const formatRow = ({ name, passed, remark }) => `${passed ? "pass" : "FAIL"}  ${name}${remark ? ` (${remark})` : ""}`;
  return [...rows.map(formatRow), "", `${rows.filter(({ passed }) => passed).length} of ${rows.length} passed.`].join(
    "\n",
  );
}
