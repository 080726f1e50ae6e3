import { getErrorMessage } from "../errors";
import { yieldToEventLoop } from "../scheduler";

/** A longer array is sent in chunks, since cloning it at once would block the UI thread. */
const CHUNK_SIZE = 1000;

type Method = (...args: never[]) => unknown;
export type MethodName<Api> = { [Name in keyof Api]: Api[Name] extends Method ? Name : never }[keyof Api] & string;
export type Arguments<Api, Name extends keyof Api> = Api[Name] extends (...args: infer List) => unknown ? List : never;
export type Result<Api, Name extends keyof Api> = Api[Name] extends Method ? Awaited<ReturnType<Api[Name]>> : never;

/** A request without an `id` is a notification and gets no response. */
interface RpcRequest {
  id?: number;
  method: string;
  args: unknown[];
}

interface RpcResponse {
  id: number;
  value?: unknown;
  error?: string;
}

/** Carries one chunk of an array result. The final `RpcResponse` carries the last chunk. */
interface ResponseChunk {
  id: number;
  items: unknown[];
}

interface PendingCall {
  resolve(value: unknown): void;
  reject(error: Error): void;
  chunks?: unknown[][];
}

export type Message = RpcRequest | RpcResponse | ResponseChunk;

export interface Port {
  postMessage(message: Message, transfer: ArrayBuffer[]): void;
}

/**
 * Implements one endpoint of an RPC channel between threads. It calls the methods of `Remote` and dispatches incoming
 * requests, in order, to the result of `getTarget`.
 */
export class Rpc<Remote> {
  private readonly pendingCalls = new Map<number, PendingCall>();
  private lastId = 0;

  constructor(
    private readonly port: Port,
    private readonly getTarget: () => object | Promise<object>,
  ) {}

  get hasPendingCalls(): boolean {
    return this.pendingCalls.size > 0;
  }

  call<Name extends MethodName<Remote>>(method: Name, ...args: Arguments<Remote, Name>): Promise<Result<Remote, Name>> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastId;
      this.port.postMessage({ id, method, args }, []);
      this.pendingCalls.set(id, { resolve, reject });
    });
  }

  notify<Name extends MethodName<Remote>>(method: Name, ...args: Arguments<Remote, Name>): void {
    this.port.postMessage({ method, args }, []);
  }

  handleMessage(message: Message): void {
    if ("method" in message) return void this.handleRequest(message);
    const call = this.pendingCalls.get(message.id);
    if (!call) return;
    if ("items" in message) {
      call.chunks ??= [];
      call.chunks.push(message.items);
      return;
    }
    this.pendingCalls.delete(message.id);
    if (message.error !== undefined) call.reject(new Error(message.error));
    else call.resolve(call.chunks ? [...call.chunks, message.value].flat() : message.value);
  }

  /** Rejects every pending call with `reason`. */
  rejectPendingCalls(reason: Error): void {
    for (const call of this.pendingCalls.values()) call.reject(reason);
    this.pendingCalls.clear();
  }

  private async handleRequest({ id, method, args }: RpcRequest): Promise<void> {
    try {
      const target = await this.getTarget();
      const value: unknown = await Reflect.apply(Reflect.get(target, method) as Method, target, args);
      if (id !== undefined) await this.sendResponse(id, value);
    } catch (error) {
      if (id !== undefined) this.port.postMessage({ id, error: getErrorMessage(error) }, []);
    }
  }

  private async sendResponse(id: number, value: unknown): Promise<void> {
    while (Array.isArray(value) && value.length > CHUNK_SIZE) {
      const items: unknown[] = value.splice(0, CHUNK_SIZE);
      this.port.postMessage({ id, items }, getTransferables(items));
      await yieldToEventLoop();
    }
    this.port.postMessage({ id, value }, getTransferables(value));
  }
}

/** Returns the buffers of the file contents in `value`. They are transferred, so no two files may share one. */
function getTransferables(value: unknown): ArrayBuffer[] {
  if (!Array.isArray(value)) return [];
  return value.flatMap((item: { bytes?: Uint8Array<ArrayBuffer> } | null) => item?.bytes?.buffer ?? []);
}
