import type { HostRequest, HostResponse } from "../../../pkg/vaultwright";

type RequestKind = HostRequest["kind"];

/** The type of `value` in the response of that kind, or `void` if the response has no value. */
type ResponseValue<Kind extends RequestKind> =
  Extract<HostResponse, { kind: Kind }> extends { value: infer Value } ? Value : void;

/** Maps each request kind to its handler, so that a kind added in Rust does not compile until both hosts handle it. */
export type HostRequestHandlers = {
  [Kind in RequestKind]: (
    request: Extract<HostRequest, { kind: Kind }>,
  ) => ResponseValue<Kind> | Promise<ResponseValue<Kind>>;
};

/** Runs the handlers for `requests` concurrently, and returns their responses in the same order. */
export function handleRequests(handlers: HostRequestHandlers, requests: HostRequest[]): Promise<HostResponse[]> {
  return Promise.all(
    requests.map(async (request) => {
      // TypeScript cannot correlate the kind of a request with that of its handler.
      const handler = handlers[request.kind] as (request: HostRequest) => unknown;
      return { kind: request.kind, value: await handler(request) } as HostResponse;
    }),
  );
}
