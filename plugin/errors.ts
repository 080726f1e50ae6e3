export function getErrorMessage(error: unknown): string {
  return (error as Partial<Error> | undefined)?.message ?? String(error);
}

/** Returns the code of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}
