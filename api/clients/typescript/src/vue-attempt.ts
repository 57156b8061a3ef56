// One POST through an Inertia form, reduced to one answer. Nothing is imported
// from Inertia, so that the same code serves versions 2 and 3.
import type { components } from './schema.gen.js'

export type Problem = components['schemas']['Problem']

/** What `useForm` and `useHttp` have in common. */
export interface InertiaForm {
  data(): object
  reset(): unknown
  errors?: object
  clearErrors(...fields: never[]): unknown
  post(url: string, options: object): unknown
}

export type Answer =
  | { kind: 'success' }
  | { kind: 'invalid'; errors: object }
  | { kind: 'error'; status: number; problem?: Problem; retryAfter?: string }
  // A 409 with X-Inertia-Location, as when the assets have changed. Inertia loads
  // a whole page and calls nothing back, whether the post succeeded or not.
  | { kind: 'reloading' }
  // The network failed, or the time ran out.
  | { kind: 'lost' }
  // The app cancelled the request, or another visit took its place.
  | { kind: 'stopped' }

interface Reply {
  status: number
  data: unknown
  headers: Record<string, string | undefined>
}

interface AxiosResult {
  config?: { headers?: Record<string, unknown> }
}

export interface Attempt {
  url: string
  key: string
  headers?: Record<string, string>
  preserveScroll?: boolean
  timeoutMs: number
}

export function attempt(form: InertiaForm, { url, key, headers, preserveScroll, timeoutMs }: Attempt): Promise<Answer> {
  let answer: Answer | undefined
  let request: { cancel(): void } | undefined

  // Returning false keeps Inertia 3 from opening its dialog or throwing.
  const onHttpException = (reply: Reply) => {
    answer = { kind: 'error', status: reply.status, problem: problemIn(reply.data), retryAfter: reply.headers['retry-after'] }
    return false
  }
  const onNetworkError = () => {
    answer = { kind: 'lost' }
    return false
  }

  // Inertia 2 has only global events for these two. The key tells this form's
  // request from the others, whose errors must still be shown.
  const listeners = new AbortController()
  const listen = <T>(name: string, field: string, handle: (value: T) => void) => {
    const listener = (event: Event) => {
      const value = (event as CustomEvent<Record<string, (T & AxiosResult) | undefined>>).detail[field]
      if (value?.config?.headers?.['Idempotency-Key'] !== key) return
      event.preventDefault()
      handle(value)
    }
    document.addEventListener(name, listener, { signal: listeners.signal })
  }
  listen('inertia:invalid', 'response', onHttpException)
  listen('inertia:exception', 'exception', onNetworkError)

  const timer = setTimeout(() => {
    answer ??= { kind: 'lost' }
    request?.cancel()
  }, timeoutMs)

  return new Promise<Answer>((resolve, reject) => {
    const onFinish = (visit?: { completed: boolean }) => resolve(answer ?? { kind: visit?.completed ? 'reloading' : 'stopped' })
    const sent = form.post(url, {
      headers: { ...headers, 'Idempotency-Key': key },
      preserveScroll,
      onCancelToken: (token: typeof request) => (request = token),
      onSuccess: () => {
        answer = { kind: 'success' }
        // The second click of a slow double click must find an empty form. Any
        // later, Inertia would have made the sent values the form's defaults.
        form.reset()
      },
      onError: (errors: object) => (answer = { kind: 'invalid', errors }),
      onHttpException,
      onNetworkError,
      onFinish,
    })
    // useHttp also rejects with what it has told the callbacks. A rejection
    // that comes before onFinish is the app's own, such as a failed transform.
    if (sent instanceof Promise) sent.catch(reject)
    // A visit that a `before` listener vetoes never starts, and never finishes.
    if (!request) onFinish()
  }).finally(() => {
    clearTimeout(timer)
    listeners.abort()
  })
}

// useForm parses the body, and useHttp leaves it as text.
function problemIn(data: unknown): Problem | undefined {
  try {
    const body = (typeof data === 'string' ? JSON.parse(data) : data) as Partial<Problem> | null
    return typeof body?.code === 'string' && typeof body.retry === 'string' ? (body as Problem) : undefined
  } catch {
    return undefined
  }
}
