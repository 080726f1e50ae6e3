export async function measureTools({ client }) {
  const tools = [];
  let cursor;
  do {
    const { result } = await client.request("tools/list", { cursor });
    tools.push(...result.tools);
    cursor = result.nextCursor;
  } while (cursor);
  return [
    { label: "Tool list", value: Buffer.byteLength(JSON.stringify(tools)), unit: "B" },
    { label: "Tools listed", text: String(tools.length) },
  ];
}
