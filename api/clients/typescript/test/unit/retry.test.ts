import { afterEach, expect, test, vi } from 'vitest'
import { retryDelayMs } from '../../src/retry.js'

afterEach(() => void vi.restoreAllMocks())

test.each<[number, string | null, number, number]>([
  [0, null, 250, 500],
  [2, 'soon', 1000, 2000],
  [20, null, 4000, 8000],
  [0, '3', 3000, 3250],
  [0, '86400', 60000, 60250],
  [0, 'Thu, 01 Jan 1970 00:00:05 GMT', 5000, 5250],
])('attempt %i with Retry-After %s waits %i to %i ms', (attempt, retryAfter, least, most) => {
  vi.spyOn(Date, 'now').mockReturnValue(0)
  vi.spyOn(Math, 'random').mockReturnValueOnce(0).mockReturnValueOnce(1)
  expect([retryDelayMs(attempt, retryAfter), retryDelayMs(attempt, retryAfter)]).toEqual([least, most])
})
