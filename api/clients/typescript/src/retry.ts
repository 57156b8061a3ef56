/** The most times that one request is sent. */
export const MAX_ATTEMPTS = 6

const FIRST_DELAY_MS = 500
const MAX_DELAY_MS = 8_000
const MAX_RETRY_AFTER_MS = 60_000

/** Whether the same request may fare better in a moment. No status means that no answer came. */
export function isTransient(status: number | undefined, code?: string): boolean {
  return status === undefined || status >= 500 || status === 408 || status === 429 || code === 'request_in_progress'
}

/**
 * The wait after a failed attempt, counted from 0. It doubles each time, and is
 * no shorter than a Retry-After of up to a minute. The jitter is added on top
 * of both, so that clients refused together do not come back together.
 */
export function retryDelayMs(attempt: number, retryAfter?: string | null): number {
  const half = Math.min(FIRST_DELAY_MS * 2 ** attempt, MAX_DELAY_MS) / 2
  return Math.round(Math.max(half, askedDelayMs(retryAfter)) + Math.random() * half)
}

function askedDelayMs(retryAfter?: string | null): number {
  if (!retryAfter) return 0
  const ms = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()
  return Number.isNaN(ms) ? 0 : Math.min(ms, MAX_RETRY_AFTER_MS)
}
