import { describe, expect, test } from "vitest";
import { connect, eras, hosts } from "./harness/index.mjs";

const PATH = "Uni/Jahr 1/C# Übung.md";

describe.each(hosts)("$name", (host) => {
  test.each(eras)("a %s client gets resources, completion and prompts", async (era) => {
    const { sdk } = await connect(await host.serve({ [PATH]: "größer #tag\n" }), era);
    const read = async (uri) => (await sdk.readResource({ uri })).contents[0].text;

    const { resources } = await sdk.listResources();
    expect(resources.map(({ uri }) => uri)).toEqual(["vault://structure", "vault://daily", "vault://tags"]);
    expect(await read("vault://tags")).toBe("#tag\t1");
    expect(await read(`note://${PATH}`)).toBe("größer #tag\n");
    expect(await read(`note://${encodeURI(PATH)}`)).toBe("größer #tag\n");
    await expect(read("note://Missing.md")).rejects.toMatchObject({ data: { uri: "note://Missing.md" } });

    const [{ uriTemplate: uri }] = (await sdk.listResourceTemplates()).resourceTemplates;
    const typedText = { ref: { type: "ref/resource", uri }, argument: { name: "path", value: "c#" } };
    expect((await sdk.complete(typedText)).completion).toEqual({ values: [PATH], total: 1, hasMore: false });

    expect((await sdk.listPrompts()).prompts).toHaveLength(6);
    const { messages } = await sdk.getPrompt({ name: "make_flashcards", arguments: { path: PATH } });
    expect(messages[0].content.text).toContain(PATH);
    await expect(sdk.getPrompt({ name: "make_flashcards" })).rejects.toMatchObject({ code: -32602 });
  });

  test.each(eras)("a %s client runs a command in Code Mode", async (era) => {
    const { url, key } = await host.serve({ [PATH]: "" });
    const client = await connect({ url: `${url}?tools=code`, key }, era);
    expect((await client.sdk.listTools()).tools.map(({ name }) => name)).toEqual(["search", "execute"]);
    expect(await client.call("execute", { command: "files" })).toMatchObject({ ok: true, stdout: PATH });
  });
});
