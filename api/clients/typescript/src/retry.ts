/** The most times that one request is sent. */
export const MAX_ATTEMPTS = 6

const FIRST_DELAY_MS = 500
const MAX_DELAY_MS = 8_000
const MAX_RETRY_AFTER_MS = 60_000
const MAX_THROTTLE_MS = 10_000

/** Whether the same request may fare better in a moment. No status means that no answer came. */
export function isTransient(status: number | undefined, code?: string): boolean {
  return status === undefined || status >= 500 || status === 408 || status === 429 || code === 'request_in_progress'
}

/** The length of a 429 that is too long to sit out behind a spinner, as after ten wrong voucher codes. */
export function lockoutMs(status: number | undefined, retryAfter?: string | null): number | undefined {
  const asked = askedDelayMs(retryAfter)
  return status === 429 && asked > MAX_THROTTLE_MS ? asked : undefined
}

/**
 * The wait after a failed attempt, counted from 0. It doubles each time, and is
 * no shorter than a Retry-After of up to a minute. The jitter is added on top
 * of both, so that clients refused together do not come back together.
 */
export function retryDelayMs(attempt: number, retryAfter?: string | null): number {
  const half = Math.min(FIRST_DELAY_MS * 2 ** attempt, MAX_DELAY_MS) / 2
  const asked = Math.min(askedDelayMs(retryAfter), MAX_RETRY_AFTER_MS)
  return Math.round(Math.max(half, asked) + Math.random() * half)
}

function askedDelayMs(retryAfter?: string | null): number {
  if (!retryAfter) return 0
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()
  return Number.isNaN(ms) ? 0 : ms
}
