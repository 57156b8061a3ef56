import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import type { Status } from '../../src/index.js'
import { MAX_ATTEMPTS } from '../../src/retry.js'
import { enrollment, found, hang, json, lost, memory, problem, reaches, settle, SLOT, tab, text, type Answer } from './fakes.js'

const order = { amount_cents: 25000000, payment_method: { type: 'card', token: 'tok_secret' } } as const
const paid = enrollment('paid')
const pending = enrollment('pending', { next_action: { type: 'qr_code', qr_string: 'QR' } })
const expiredToken = problem(401, 'unauthenticated', 'same_key')

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] }))
afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllGlobals()
})

describe('the key', () => {
  test('is saved with the purchase, but not the card token, before the first send', async () => {
    let saved: string[] = []
    const t = tab([() => ((saved = [...t.storage.items.values()]), paid())])
    await t.checkout.buy(order)
    expect(saved).toEqual([t.sent[0]!.key, '{"unanswered":{"amount_cents":25000000,"payment_method":{"type":"card"}}}'])
    expect([...t.storage.items]).toEqual([[SLOT, t.sent[0]!.key]])
  })

  test.each([
    ['storage is full', { ...memory(), setItem: () => Promise.reject(new Error('full')) }, /full/],
    ['there is no IndexedDB', undefined, /storage option/],
  ])('is not sent when %s', async (_, storage, message) => {
    const t = tab([paid], { storage })
    const state = await t.checkout.buy(order)
    expect(state.status).toBe('refused')
    expect(String(state.error)).toMatch(message)
    expect(t.sent).toEqual([])
  })

  test('is shared by a double click, and renewed only by reset', async () => {
    const t = tab([paid])
    await Promise.all([t.checkout.buy(order), t.checkout.buy(order)])
    await t.checkout.buy(order)
    expect(t.sent).toHaveLength(1)
    void t.checkout.reset()
    await t.checkout.buy(order)
    expect(t.keys().size).toBe(2)
  })

  test('is renewed after a decline', async () => {
    const t = tab([problem(402, 'payment_declined', 'new_key'), paid])
    expect((await t.checkout.buy(order)).status).toBe('declined')
    expect((await t.checkout.buy(order)).status).toBe('paid')
    expect(t.keys().size).toBe(2)
  })

  test.each<[string, Answer, Status, number]>([
    ['a validation error', problem(422, 'validation_failed', 'same_key'), 'refused', 1],
    ['a 403', problem(403, 'forbidden', 'never'), 'refused', 1],
    ["a proxy's 402", text(402, '<html>'), 'interrupted', 1],
    ['a token refused twice', expiredToken, 'interrupted', 2],
    ['a status that this version does not know', enrollment('held'), 'interrupted', 1],
    ['every attempt lost', lost, 'interrupted', MAX_ATTEMPTS],
    ['every attempt a 503', problem(503, 'unavailable', 'same_key'), 'interrupted', MAX_ATTEMPTS],
  ])('outlives %s, and a reset', async (_, answer, status, attempts) => {
    const t = tab([answer])
    expect((await settle(t.checkout.buy(order))).status).toBe(status)
    expect(t.sent).toHaveLength(attempts)
    expect(await t.checkout.reset()).toBe(status === 'refused')
    expect([t.storage.items.get(SLOT)]).toEqual([...t.keys()])
  })
})

describe('retrying', () => {
  test.each<[string, Answer]>([
    ['a lost reply', lost],
    ['a timeout', hang],
    ["a proxy's 502", text(502, '<html>')],
    ['a cut-off 201', text(201, '{"id": "e1", "payment_st')],
    ["a portal's 200", json(200, { login: true })],
    ['a 429', problem(429, 'rate_limited', 'same_key')],
  ])('repeats the request after %s', async (_, answer) => {
    const t = tab([answer, paid])
    expect((await settle(t.checkout.buy(order))).status).toBe('paid')
    expect(t.sent).toEqual([t.sent[0], t.sent[0]])
  })

  test('waits for Retry-After', async () => {
    const t = tab([problem(429, 'rate_limited', 'same_key', {}, { 'Retry-After': '7' }), paid])
    const bought = t.checkout.buy(order)
    await vi.advanceTimersByTimeAsync(6_999)
    expect(t.sent).toHaveLength(1)
    expect((await settle(bought)).status).toBe('paid')
  })

  test('refreshes a token once, under the same key', async () => {
    const token = vi.fn(({ refresh }) => (refresh ? 'new' : 'old'))
    const t = tab([lost, expiredToken, lost, paid], { token })
    expect((await settle(t.checkout.buy(order))).status).toBe('paid')
    expect(t.sent.map((request) => request.token)).toEqual(['Bearer old', 'Bearer old', 'Bearer new', 'Bearer new'])
    expect(token.mock.calls.filter(([{ refresh }]) => refresh)).toHaveLength(1)
    expect(t.keys().size).toBe(1)
  })

  test('gives up on a token that never comes', async () => {
    const t = tab([paid], { token: hang })
    expect((await settle(t.checkout.buy(order))).status).toBe('interrupted')
  })

  test('stops at close, and keeps the key', async () => {
    const t = tab([lost])
    const bought = t.checkout.buy(order)
    await vi.advanceTimersByTimeAsync(1)
    t.sekali.close()
    expect((await settle(bought)).status).toBe('interrupted')
    expect(t.sent).toHaveLength(1)
    expect(t.storage.items.get(SLOT)).toBe(t.sent[0]!.key)
  })
})

describe('the outcome', () => {
  test.each(['failed', 'expired', 'cancelled', 'refunded', 'reversed'])('%s ends the intent, replayed or polled', async (status) => {
    for (const answers of [[enrollment(status)], [pending, enrollment(status)]]) {
      const t = tab(answers)
      expect(await settle(t.checkout.buy(order))).toMatchObject({ status: 'declined', enrollment: { payment_status: status } })
      expect(t.storage.items.size).toBe(0)
      t.sekali.close()
    }
  })

  test('of a pending payment is polled for', async () => {
    const t = tab([pending, pending, lost, paid])
    const bought = t.checkout.buy(order)
    await reaches(t.checkout, 'pending')
    expect(t.checkout.state.nextAction?.qr_string).toBe('QR')
    expect(await t.checkout.reset()).toBe(false)
    expect((await settle(bought)).status).toBe('paid')
    expect(t.checkout.state.nextAction).toBeUndefined()
  })

  test('is not polled for without end', async () => {
    const t = tab([pending])
    expect((await settle(t.checkout.buy(order))).status).toBe('interrupted')
    expect(t.storage.items.size).toBe(1)
  }, 60_000)

  test('of a reused key is the enrollment that it names', async () => {
    const t = tab([problem(422, 'idempotency_key_reused', 'never', { enrollment_id: 'e1' }), paid])
    expect((await t.checkout.buy(order)).status).toBe('paid')
    expect(t.sent[1]!.line).toBe('GET /api/enrollments/e1')
  })

  test.each<[Status, Answer, Answer]>([
    ['declined', enrollment('cancelled'), enrollment('cancelled')],
    ['paid', problem(409, 'not_cancellable', 'never'), paid],
    ['pending', pending, pending],
    ['pending', text(403, '<html>'), pending],
  ])('of cancelling may be %s', async (status, answer, poll) => {
    const t = tab([pending, answer, poll])
    void t.checkout.buy(order)
    await reaches(t.checkout, 'pending')
    expect((await t.checkout.cancel()).status).toBe(status)
    expect(t.sent[1]!.line).toBe('POST /api/enrollments/e1/cancel')
  })
})

describe('after a reload', () => {
  async function reloaded(answers: Answer[]) {
    const first = tab([lost])
    const { key } = await settle(first.checkout.buy(order))
    first.sekali.close()
    return { ...tab(answers, { storage: first.storage }), key }
  }

  test('resume follows the saved key and posts nothing', async () => {
    const t = await reloaded([found('pending'), paid])
    expect((await settle(t.checkout.resume())).status).toBe('paid')
    expect(t.sent.map(({ line }) => line)).toEqual([`GET /api/enrollments?idempotency_key=${t.key}`, 'GET /api/enrollments/e1'])
  })

  test('a key that the server has not seen is used by the next purchase', async () => {
    const t = await reloaded([found(), paid])
    const [resumed, bought] = await Promise.all([t.checkout.resume(), t.checkout.buy(order)])
    expect(resumed).toMatchObject({ status: 'interrupted', key: t.key })
    expect(bought).toMatchObject({ status: 'paid', key: t.key })
  })

  test('a click during a look-up that finds a payment buys nothing', async () => {
    const t = await reloaded([found('expired')])
    await Promise.all([t.checkout.resume(), t.checkout.buy(order)])
    expect(t.sent).toHaveLength(1)
  })

  test('resume without a key asks nothing', async () => {
    const t = tab([paid])
    expect((await t.checkout.resume()).status).toBe('idle')
    expect(t.sent).toEqual([])
  })
})

describe('another tab', () => {
  test('learns of the payment and buys nothing', async () => {
    const first = tab([paid])
    const second = tab([paid], { storage: first.storage })
    await Promise.all([reaches(second.checkout, 'paid'), first.checkout.buy(order)])
    await second.checkout.buy(order)
    expect(second.sent).toEqual([])
  })

  test('that missed the news sends the paid key', async () => {
    vi.stubGlobal('BroadcastChannel', undefined)
    const first = tab([paid])
    const second = tab([paid], { storage: first.storage })
    await first.checkout.buy(order)
    await second.checkout.buy(order)
    expect(second.keys()).toEqual(first.keys())
  })
})

describe('a transfer', () => {
  const request = { recipient_account: '1', amount_cents: 100 }
  const posted = json(201, { id: 't1' })

  test('happens once until it is reset', async () => {
    const t = tab([problem(409, 'request_in_progress', 'same_key'), posted])
    await settle(Promise.all([t.sekali.transfer('rent', request), t.sekali.transfer('rent', request)]))
    expect(await t.sekali.transfer('rent', request)).toMatchObject({ status: 'paid', transfer: { id: 't1' } })
    expect([t.sent.length, t.keys().size]).toEqual([2, 1])
    await t.sekali.resetTransfer('rent')
    await t.sekali.transfer('rent', request)
    expect(t.keys().size).toBe(2)
  })

  test('keeps its key when another tab has finished it unheard', async () => {
    vi.stubGlobal('BroadcastChannel', undefined)
    const first = tab([lost])
    await settle(first.sekali.transfer('rent', request))
    expect(await first.sekali.resetTransfer('rent')).toBe(false)
    await tab([posted], { storage: first.storage }).sekali.transfer('rent', request)
    await settle(first.sekali.transfer('rent', request))
    expect(first.keys().size).toBe(1)
  })

  test('with a reused key is refused until it is reset', async () => {
    const t = tab([problem(422, 'idempotency_key_reused', 'never')])
    expect((await t.sekali.transfer('rent', request)).status).toBe('refused')
    expect(t.storage.items.size).toBe(1)
    await t.sekali.resetTransfer('rent')
    expect(t.storage.items.size).toBe(0)
  })
})
