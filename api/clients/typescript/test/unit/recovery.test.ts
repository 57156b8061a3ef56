import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { checkoutNotice, type CheckoutState, type Problem } from '../../src/index.js'
import { enrollment, found, lost, problem, reaches, settle, SLOT, tab, until, type Answer } from './fakes.js'

const full = { amount_cents: 25000000, payment_method: { type: 'card', token: 'tok_secret' } } as const
const half = { ...full, amount_cents: 12500000, voucher_code: 'HEMAT50' }
const paid = enrollment('paid')
const pending = enrollment('pending', { next_action: { type: 'qr_code', qr_string: 'QR' } })
const badVoucher = problem(422, 'voucher_refused', 'same_key')
const decline = problem(402, 'payment_declined', 'new_key')
const replayedDecline = problem(402, 'payment_declined', 'new_key', {}, { 'X-Idempotency-Replay': 'true' })

let page: EventTarget
beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] })
  page = Object.assign(new EventTarget(), { visibilityState: 'visible' })
  vi.stubGlobal('document', page)
  vi.stubGlobal('addEventListener', page.addEventListener.bind(page))
})
afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllGlobals()
})

/** Buys with the voucher, and reloads. */
async function reloaded(before: Answer[], after: Answer[]) {
  const first = tab(before)
  await settle(first.checkout.buy(half))
  first.sekali.close()
  return { ...tab(after, { storage: first.storage }), storage: first.storage }
}

describe('an outage', () => {
  test.each(['online', 'visibilitychange'])('keeps the code on show, and %s finds the payment at once', async (event) => {
    let answer: Answer = lost
    const t = tab([pending, (init) => answer(init)])
    const bought = t.checkout.buy(full)
    await vi.advanceTimersByTimeAsync(3_600_000)
    expect(t.checkout.state).toMatchObject({ status: 'pending', offline: true, nextAction: { qr_string: 'QR' } })
    answer = paid
    page.dispatchEvent(new Event(event))
    expect((await bought).status).toBe('paid')
  })

  test('that outlasted a request ends in a look-up, and no purchase', async () => {
    let answer: Answer = lost
    const t = tab([(init) => answer(init)])
    await settle(t.checkout.buy(full))
    answer = found('paid')
    page.dispatchEvent(new Event('online'))
    await reaches(t.checkout, 'paid')
    expect(t.sent.at(-1)!.line).toMatch(/^GET /)
  })

  test('is told at the first failure of a cancellation, which is still retried', async () => {
    const t = tab([pending, lost, enrollment('cancelled')])
    void t.checkout.buy(full)
    await reaches(t.checkout, 'pending')
    const cancelled = t.checkout.cancel()
    expect(checkoutNotice(await until(t.checkout, ({ error }) => error))).toMatch(/could not be cancelled/)
    expect((await settle(cancelled)).status).toBe('declined')
  })
})

describe('after a reload', () => {
  test('an unanswered purchase is restored, and its voucher is sent again', async () => {
    const t = await reloaded([lost], [found(), paid])
    expect((await t.checkout.resume()).purchase).toEqual({ ...half, payment_method: { type: 'card' } })
    expect([...t.storage.items.values()].join()).not.toContain('tok_secret')
    await t.checkout.buy(full)
    expect(t.bodies()).toEqual([{ ...half, course_id: 'go' }])
  })

  test('an empty code goes without that voucher', async () => {
    const t = await reloaded([lost], [paid])
    await t.checkout.buy({ ...full, voucher_code: '' })
    expect(t.bodies()).toMatchObject([{ amount_cents: 25000000, voucher_code: '' }])
  })

  test.each([[[badVoucher]], [[lost, badVoucher]]])('a refusal leaves a clean form, and the key', async (answers) => {
    const t = await reloaded(answers, [found(), paid])
    const key = t.storage.items.get(SLOT)
    expect(await t.checkout.resume()).toEqual({ status: 'idle' })
    expect(await t.checkout.buy(full)).toMatchObject({ status: 'paid', key })
    expect(t.bodies()).toEqual([{ ...full, course_id: 'go' }])
  })

  test('the refusal of another purchase leaves the first in doubt', async () => {
    const t = await reloaded([lost], [badVoucher])
    await t.checkout.buy({ ...full, voucher_code: 'WRONG' })
    const state = await tab([found()], { storage: t.storage }).checkout.resume()
    expect(state).toMatchObject({ status: 'interrupted', purchase: { voucher_code: 'HEMAT50' } })
  })

  test('a bare key from an earlier release is in doubt, and is used', async () => {
    const t = tab([found(), paid])
    t.storage.items.set(SLOT, 'old-key')
    expect((await t.checkout.resume()).status).toBe('interrupted')
    expect(await t.checkout.buy(full)).toMatchObject({ status: 'paid', key: 'old-key' })
  })
})

describe('a decline', () => {
  test.each<[string, Answer[]]>([
    ['replayed', [replayedDecline]],
    ['named by a reused key', [problem(422, 'idempotency_key_reused', 'never', { enrollment_id: 'e1' }), enrollment('failed', { payment_method: { type: 'card' } })]],
  ])('that was lost and is %s is the earlier card’s', async (_, answers) => {
    const t = await reloaded([lost], answers)
    expect(checkoutNotice(await t.checkout.buy(full))).toMatch(/^Your earlier card was declined/)
  })

  test('is this card’s if the earlier request never arrived, or its own reply was lost', async () => {
    for (const t of [await reloaded([lost], [decline]), tab([lost, replayedDecline])]) {
      expect(checkoutNotice(await settle(t.checkout.buy(full)))).toMatch(/^Your card was declined/)
    }
  })
})

test('a long 429 is a refusal at once', async () => {
  const t = tab([problem(429, 'rate_limited', 'same_key', {}, { 'Retry-After': '841' })])
  const state = await t.checkout.buy(half)
  expect(state).toMatchObject({ status: 'refused', retryAfterMs: 841_000 })
  expect(checkoutNotice(state)).toMatch(/15 min, or pay without a voucher/)
})

test.each(['price_mismatch', 'validation_failed', 'idempotency_key_reused', 'insufficient_funds', 'too_many_open_orders', 'novel'])(
  'a buyer reads nothing of the API in %s',
  (code) => {
    const refusal = { code, status: 422, detail: 'The key is 100 in amount_cents.', errors: { amount_cents: [] } } as unknown as Problem
    for (const status of ['refused', 'declined', 'pending', 'interrupted'] as const) {
      const state: CheckoutState = { status, problem: refusal, purchase: full, asked: 'replace' }
      expect(checkoutNotice(state)).not.toMatch(/key|cents|_|undefined|25000000/)
    }
  },
)
