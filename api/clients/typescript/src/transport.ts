import { isTransient, lockoutMs, MAX_ATTEMPTS, retryDelayMs } from './retry.js'
import type { Problem } from './types.js'

export interface TransportOptions {
  /** Where Sekali is served, without `/api`. Empty for the page's own origin. */
  baseUrl: string
  /** Gives the user's bearer token. `refresh` is true after the server has refused one. */
  token: (request: { refresh: boolean }) => string | Promise<string>
  fetch?: typeof fetch
  /** The limit on one attempt, from asking for the token to the end of the body. The default is 30 s. */
  timeoutMs?: number
}

export interface Call {
  method: 'GET' | 'POST'
  path: string
  /** A field that every true success has, and a proxy's page lacks. */
  expect: string
  key?: string
  body?: string
  /** Leaves it to the caller to try again after a transient failure. */
  once?: boolean
  /** Hears of each failure that is about to be retried. */
  onRetry?(failure: Reply<unknown>): void
}

/** A success has `data` and Sekali's refusal has `problem`. With neither, the outcome is unknown. */
export interface Reply<T> {
  data?: T
  problem?: Problem
  error?: unknown
  status?: number
  retryAfter?: string | null
  /** Whether this repeats the answer to an earlier request under the key. */
  replayed?: boolean
}

const DEFAULT_TIMEOUT_MS = 30_000

/** Sends a request again, unchanged, until Sekali answers it or the attempts run out. */
export class Transport {
  closed = false
  private readonly waits = new Set<() => void>()

  constructor(private readonly options: TransportOptions) {}

  async send<T>(call: Call): Promise<Reply<T>> {
    let refresh = false
    let refreshed: string | undefined
    const token = async () =>
      refresh ? (refreshed ??= await this.options.token({ refresh })) : this.options.token({ refresh })

    for (let attempt = 0; ; attempt++) {
      const reply = await this.attempt<T>(call, token)
      if (reply.data || this.closed || attempt + 1 === MAX_ATTEMPTS) return reply
      if (reply.status === 401 && !refresh) refresh = true
      else if (call.once || !isTransient(reply.status, reply.problem?.code) || lockoutMs(reply.status, reply.retryAfter)) return reply
      else {
        call.onRetry?.(reply)
        await this.wait(retryDelayMs(attempt, reply.retryAfter)).done
      }
    }
  }

  /** A pause that `end` or `close` cuts short. */
  wait(ms: number): { done: Promise<void>; end: () => void } {
    let end!: () => void
    const done = new Promise<void>((resolve) => {
      const timer = setTimeout(() => end(), this.closed ? 0 : ms)
      end = () => {
        clearTimeout(timer)
        this.waits.delete(end)
        resolve()
      }
    })
    this.waits.add(end)
    return { done, end }
  }

  close(): void {
    this.closed = true
    this.waits.forEach((end) => end())
  }

  private async attempt<T>(call: Call, token: () => Promise<string>): Promise<Reply<T>> {
    // React Native has no AbortSignal.timeout, and a signal alone would not end a token function that hangs.
    const abort = new AbortController()
    const limit = this.wait(this.options.timeoutMs ?? DEFAULT_TIMEOUT_MS)
    try {
      const reply = await Promise.race([limit.done, this.exchange<T>(call, token, abort.signal)])
      if (reply) return reply
      abort.abort()
      return { error: new Error(this.closed ? 'The client is closed.' : 'The request timed out.') }
    } catch (error) {
      return { error }
    } finally {
      limit.end()
    }
  }

  private async exchange<T>(call: Call, token: () => Promise<string>, signal: AbortSignal): Promise<Reply<T>> {
    const bearer = this.closed ? '' : await token()
    // After a sign-out the token may be the next user's.
    if (this.closed || signal.aborted) throw new Error('The client is closed.')
    const headers: Record<string, string> = { Authorization: `Bearer ${bearer}` }
    if (call.key) headers['Idempotency-Key'] = call.key
    if (call.body) headers['Content-Type'] = 'application/json'

    const { baseUrl, fetch: send = fetch } = this.options
    const response = await send(baseUrl.replace(/\/$/, '') + call.path, { method: call.method, headers, body: call.body, signal })
    const text = await response.text()
    const body = parse(text)
    const replayed = response.headers.get('X-Idempotency-Replay') === 'true'
    if (response.ok) {
      if (body?.[call.expect] === undefined) throw new Error('The reply was cut short or was not from Sekali.')
      return { data: body as T, replayed }
    }
    const refusal = { status: response.status, retryAfter: response.headers.get('Retry-After'), replayed }
    if (typeof body?.code === 'string' && typeof body.retry === 'string') return { ...refusal, problem: body as Problem }
    return { ...refusal, error: new Error(`A reply with status ${response.status} was cut short or was not from Sekali.`) }
  }
}

function parse(text: string): Record<string, unknown> | undefined {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
