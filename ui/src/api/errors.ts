import type { ApiError } from "./generated";

export function isApiError(value: unknown): value is ApiError {
  return (
    typeof value === "object" &&
    value !== null &&
    "code" in value &&
    typeof value.code === "string" &&
    "message" in value &&
    typeof value.message === "string"
  );
}

/** Gives failures of the transport itself the same shape as the engine's. */
export function toApiError(cause: unknown): ApiError {
  if (isApiError(cause)) return cause;
  return { code: "INTERNAL", message: cause instanceof Error ? cause.message : String(cause) };
}
