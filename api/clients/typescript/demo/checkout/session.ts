// Stands in for your sign-in library and your course catalogue.
import type { components } from '@sekali/client'

const TIMEOUT_MS = 10_000
// The problems whose detail a buyer can read as it is.
const FOR_BUYERS = ['voucher_refused', 'rate_limited', 'course_not_on_sale']

export interface Session {
  userId: string
  token(options?: { refresh?: boolean }): Promise<string>
}

export type Course = components['schemas']['Course']
export type Wallet = components['schemas']['Wallet']
export type Access = components['schemas']['Access']
type Quote = components['schemas']['Quote']

async function get<T>(path: string, headers?: HeadersInit): Promise<T> {
  const response = await fetch(path, { headers, cache: 'no-store', signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => undefined)
  const body = await response?.json().catch(() => undefined)
  if (response?.ok && body) return body
  throw new Error(FOR_BUYERS.includes(body?.code) ? body.detail : 'The shop did not answer. Check your connection and try again.')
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

export async function fetchCourses(): Promise<Course[]> {
  const { data } = await get<{ data: Course[] }>('/api/courses')
  return data.sort((a, b) => a.current_price_cents - b.current_price_cents)
}

export function fetchWallet(session: Session): Promise<Wallet> {
  return getOwn(session, '/api/wallet')
}

/** The learner's access to each of the courses, by id. */
export async function fetchAccess(session: Session, ids: string[]): Promise<Record<string, Access>> {
  return Object.fromEntries(await Promise.all(ids.map(async (id) => [id, await getOwn(session, `/api/courses/${id}/access`)])))
}

export function fetchQuote(session: Session, courseId: string, code: string): Promise<Quote> {
  return getOwn(session, `/api/courses/${courseId}/quote?${new URLSearchParams({ voucher_code: code })}`)
}

async function getOwn<T>(session: Session, path: string): Promise<T> {
  // The page may have been open for longer than a token lives.
  return get(path, { Authorization: `Bearer ${await session.token({ refresh: true })}` })
}
