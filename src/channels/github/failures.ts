import { ServiceError, type ServiceErrorKind } from "../errors.ts";

const RATE_LIMIT_WAIT_MS = 60_000;
const MAX_MESSAGE_CHARS = 500;

export class GitHubError extends ServiceError {
  /** 0 when no answer came. */
  readonly status: number;

  constructor(status: number, kind: ServiceErrorKind, message: string, retryAfterMs?: number) {
    super(kind, message.slice(0, MAX_MESSAGE_CHARS), retryAfterMs);
    this.status = status;
  }
}

export interface Answer {
  status: number;
  headers: Record<string, string | number | undefined>;
}

export function failure(detail: string, answer?: Answer): GitHubError {
  if (!answer) return new GitHubError(0, "unsure", `GitHub did not answer: ${detail}`);
  const { status, headers } = answer;
  const message = `GitHub answered ${status}: ${detail}`;
  const isSpent = headers["x-ratelimit-remaining"] === "0";
  const isLimited = headers["retry-after"] || isSpent || /rate limit/i.test(detail);
  if (status === 429 || (status === 403 && isLimited) || (status === 422 && /too quickly/.test(detail))) {
    const untilReset = isSpent ? Number(headers["x-ratelimit-reset"]) * 1000 - Date.now() : 0;
    const waits = [Number(headers["retry-after"]) * 1000, untilReset];
    return new GitHubError(status, "later", message, waits.find((ms) => ms > 0) ?? RATE_LIMIT_WAIT_MS);
  }
  return new GitHubError(status, status === 401 ? "later" : status >= 500 ? "unsure" : "never", message);
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is GitHubError =>
  error instanceof GitHubError && statuses.includes(error.status);

/** For `catch`: what is missing or deleted becomes undefined. */
export function ifMissing(error: unknown): undefined {
  if (!hasStatus(error, 404, 410)) throw error;
}
