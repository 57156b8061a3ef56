import { onTestFinished, vi } from 'vitest'
import { Sekali, type Checkout, type CheckoutState, type IntentStorage, type SekaliOptions, type Status } from '../../src/index.js'

export type Answer = (init: RequestInit) => Response | Promise<Response>

export const json = (status: number, body: unknown, headers?: HeadersInit) => () => Response.json(body, { status, headers })
export const text = (status: number, body: string) => () => new Response(body, { status })
export const problem = (status: number, code: string, retry: string, more = {}, headers?: HeadersInit) =>
  json(status, { status, code, retry, ...more }, headers)
export const enrollment = (payment_status: string, more = {}) =>
  json(payment_status === 'pending' ? 202 : 201, { id: 'e1', payment_status, ...more })
export const found = (...statuses: string[]) => json(200, { data: statuses.map((payment_status) => ({ id: 'e1', payment_status })) })
export const lost = () => Promise.reject(new TypeError('Failed to fetch'))
export const hang = () => new Promise<never>(() => {})

/** Where every release has kept the checkout's key. */
export const SLOT = 'sekali:learner:checkout:go'

export const until = (checkout: Checkout, met: (state: CheckoutState) => unknown) =>
  new Promise<CheckoutState>((resolve) => checkout.subscribe((state) => met(state) && resolve(state)))
export const reaches = (checkout: Checkout, status: Status) => until(checkout, (state) => state.status === status)

export function memory() {
  const items = new Map<string, string>()
  const storage: IntentStorage = {
    getItem: async (name) => items.get(name) ?? null,
    setItem: async (name, value) => items.set(name, value),
    removeItem: async (name) => items.delete(name),
  }
  return { ...storage, items }
}

/** A client whose server gives these answers in turn, and then the last one for ever. */
export function tab(answers: Answer[], options: Partial<SekaliOptions> = {}) {
  const sent: { line: string; key: string | null; token: string | null; body: unknown }[] = []
  const storage = memory()
  const sekali = new Sekali({
    baseUrl: '',
    userId: 'learner',
    token: () => 'token',
    storage,
    fetch: async (url, init = {}) => {
      const headers = new Headers(init.headers)
      sent.push({ line: `${init.method} ${url}`, key: headers.get('Idempotency-Key'), token: headers.get('Authorization'), body: init.body })
      return answers[Math.min(sent.length, answers.length) - 1]!(init)
    },
    ...options,
  })
  onTestFinished(() => sekali.close())
  const bodies = () => sent.flatMap(({ body }) => (body ? JSON.parse(String(body)) : []))
  return { sekali, bodies, checkout: sekali.checkout('go'), sent, storage, keys: () => new Set(sent.flatMap(({ key }) => key ?? [])) }
}

/** Runs the fake clock until nothing waits on it. */
export async function settle<T>(promise: Promise<T>): Promise<T> {
  await vi.runAllTimersAsync()
  return promise
}
