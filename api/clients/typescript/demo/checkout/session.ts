// Stands in for your sign-in library and your course catalogue.

const TIMEOUT_MS = 10_000

export interface Session {
  userId: string
  token(options?: { refresh?: boolean }): Promise<string>
}

export interface Quote {
  amount_cents: number
  discount_cents: number
}

async function get<T>(path: string, headers?: HeadersInit): Promise<T> {
  const response = await fetch(path, { headers, cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) })
  if (response.ok) return response.json()
  const problem = await response.json().catch(() => ({}))
  throw new Error(problem.detail ?? `The server answered ${response.status}.`)
}

export async function signIn(): Promise<Session> {
  const fetchSession = () => get<{ user_id: string; token: string }>('/demo/session')
  let current = await fetchSession()
  return {
    userId: current.user_id,
    async token({ refresh } = {}) {
      if (refresh) current = await fetchSession()
      return current.token
    },
  }
}

export function fetchCourse(id: string) {
  return get<{ id: string; title: string; price_cents: number }>(`/api/courses/${id}`)
}

export type Course = Awaited<ReturnType<typeof fetchCourse>>

export async function fetchQuote(session: Session, courseId: string, code: string): Promise<Quote> {
  const query = new URLSearchParams({ voucher_code: code })
  // The page may have been open for longer than a token lives.
  const token = await session.token({ refresh: true })
  return get(`/api/courses/${courseId}/quote?${query}`, { Authorization: `Bearer ${token}` })
}
