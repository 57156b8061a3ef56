import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest'
import { enrollment, found, hang, json, lost, problem, reaches, settle, SLOT, tab, until, type Answer } from './fakes.js'

const qris = { amount_cents: 25000000, payment_method: { type: 'qris' } } as const
const card = { amount_cents: 25000000, payment_method: { type: 'card', token: 'tok_secret' } } as const
const order = (id: string, status: string, more = {}) => enrollment(status, { id, course_id: 'go', ...more })
const first = order('e1', 'pending', { amount_cents: 12500000, voucher_code: 'HEMAT50' })
const naming = (code: string, id: string) => problem(409, code, 'never', { enrollment_id: id })
const badBank = problem(422, 'validation_failed', 'same_key', { errors: { 'payment_method.bank': [] } })
const notClosed = problem(503, 'unavailable', 'same_key')

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] })
  vi.stubGlobal('BroadcastChannel', undefined)
})
afterEach(() => {
  vi.useRealTimers()
  vi.unstubAllGlobals()
})

/** A tab that is waiting for the order e1 to be paid. */
async function waiting(...answers: Answer[]) {
  const t = tab([first, ...answers])
  const bought = t.checkout.buy(qris)
  await reaches(t.checkout, 'pending')
  return { ...t, bought }
}

/** A tab that was reloaded while its replacement of e1 had no answer. */
async function reloaded(...answers: Answer[]) {
  const t = await waiting(hang)
  void t.checkout.replace(card)
  await vi.advanceTimersByTimeAsync(1)
  t.sekali.close()
  return { ...tab([found(), ...answers], { storage: t.storage }), key: t.sent[1]!.key }
}

describe('paying another way', () => {
  test('sends one new key, with the old order and its voucher', async () => {
    const t = await waiting(order('e2', 'paid'))
    const states = await Promise.all([t.bought, t.checkout.replace(card), t.checkout.replace(card)])
    expect(states.map((state) => state.enrollment?.id)).toEqual(['e2', 'e2', 'e2'])
    expect(t.bodies().slice(1)).toEqual([{ ...card, course_id: 'go', amount_cents: 12500000, voucher_code: 'HEMAT50', replaces: 'e1' }])
    expect(t.keys().size).toBe(2)
    expect([...t.storage.items]).toEqual([[SLOT, t.sent[1]!.key]])
  })

  test('does not wait for a poll that hangs', async () => {
    const t = await waiting(hang, order('e2', 'paid'))
    await vi.advanceTimersByTimeAsync(2_000)
    expect((await t.checkout.replace(card)).status).toBe('paid')
  })

  test.each([
    ['already_enrolled', 'e1'],
    ['already_replaced', 'e2'],
  ])('follows the order that %s names', async (code, id) => {
    const t = await waiting(naming(code, id), order(id, 'paid'))
    expect(await t.checkout.replace(card)).toMatchObject({ status: 'paid', enrollment: { id }, problem: { code } })
  })

  test.each<[string, Answer[]]>([
    ['a refusal', [badBank]],
    ['a server that does not know `replaces`', [problem(422, 'validation_failed', 'same_key', { errors: { replaces: [] } })]],
    ['an order that cannot be closed yet', Array(6).fill(notClosed)],
  ])('keeps the old order and the new key after %s', async (_, answers) => {
    const t = await waiting(...answers, first, order('e2', 'paid'))
    const back = reaches(t.checkout, 'pending')
    void t.checkout.replace(card)
    for (let ms = 0; ms < 20_000 && t.checkout.state.status !== 'pending'; ms += 500) await vi.advanceTimersByTimeAsync(500)
    expect(await back).toMatchObject({ enrollment: { id: 'e1' }, asked: 'replace', problem: { retry: 'same_key' } })
    expect((await t.checkout.replace(card)).status).toBe('paid')
    expect(t.keys().size).toBe(2)
    expect(t.bodies().at(-1).replaces).toBe('e1')
  })

  test('keeps the old order if the new key cannot be saved', async () => {
    const t = await waiting(first)
    t.storage.setItem = () => Promise.reject(new Error('full'))
    void t.checkout.replace(card)
    expect(await reaches(t.checkout, 'pending')).toMatchObject({ enrollment: { id: 'e1' }, asked: 'replace', error: new Error('full') })
    expect(t.sent).toHaveLength(1)
  })

  test('starts afresh once the successor is declined', async () => {
    const t = await waiting(problem(402, 'payment_declined', 'new_key'), order('e3', 'paid'))
    expect((await t.checkout.replace(card)).status).toBe('declined')
    await t.checkout.replace(card)
    expect(t.bodies().map((body) => body.replaces)).toEqual([undefined, 'e1', undefined])
    expect(t.keys().size).toBe(3)
  })

  test('forgets an old order that the server does not have', async () => {
    const t = await waiting(problem(422, 'validation_failed', 'same_key'), problem(404, 'not_found', 'never'), order('e2', 'paid'))
    expect((await t.checkout.replace(card)).status).toBe('refused')
    await t.checkout.buy(card)
    expect(t.bodies().at(-1).replaces).toBeUndefined()
  })

  test('on another device is followed here', async () => {
    const t = await waiting(order('e1', 'cancelled', { replaced_by: 'e2' }), lost, order('e2', 'pending'), order('e2', 'paid'))
    expect(await settle(t.bought)).toMatchObject({ status: 'paid', enrollment: { id: 'e2' } })
    expect(t.sent.slice(2).map(({ line }) => line)).toEqual(Array(3).fill('GET /api/enrollments/e2'))
  })

  test('in two tabs at once uses one key', async () => {
    const t = await waiting(order('e2', 'paid'))
    const other = tab([json(200, { data: [{ id: 'e1', payment_status: 'pending' }] }), order('e2', 'paid')], { storage: t.storage })
    void other.checkout.resume()
    await reaches(other.checkout, 'pending')
    await Promise.all([t.checkout.replace(card), other.checkout.replace(card)])
    expect([...other.keys()]).toEqual([t.sent[1]!.key])
    expect(t.storage.items.size).toBe(1)
  })

  test('that was refused makes a stale tab’s purchase a replacement', async () => {
    const t = await waiting(badBank, first)
    void t.checkout.replace(card)
    await reaches(t.checkout, 'pending')
    const stale = tab([order('e2', 'paid')], { storage: t.storage })
    await stale.checkout.buy(card)
    expect(stale.bodies()).toMatchObject([{ replaces: 'e1' }])
  })
})

describe('a reload during a replacement', () => {
  test('shows the old order while it is payable', async () => {
    const t = await reloaded(first, order('e2', 'paid'))
    void t.checkout.resume()
    expect(await reaches(t.checkout, 'pending')).toMatchObject({ enrollment: { id: 'e1' }, asked: 'replace' })
    expect(await t.checkout.replace(card)).toMatchObject({ status: 'paid', key: t.key })
  })

  test('keeps the new key once the old order is closed, since the new one may yet open', async () => {
    const t = await reloaded(order('e1', 'cancelled'), order('e2', 'paid'))
    expect((await t.checkout.resume()).status).toBe('interrupted')
    expect(await t.checkout.buy(card)).toMatchObject({ status: 'paid', key: t.key })
    expect(t.bodies()).toMatchObject([{ replaces: 'e1', voucher_code: 'HEMAT50' }])
  })

  test('finds the new order when it opens late', async () => {
    const t = await reloaded(order('e1', 'cancelled', { replaced_by: 'e2' }), order('e2', 'pending'))
    void t.checkout.resume()
    const state = await reaches(t.checkout, 'pending')
    expect([state.enrollment?.id, state.asked]).toEqual(['e2', undefined])
  })
})

describe('adopting', () => {
  test.each(['already_enrolled', 'too_many_open_orders'])('the order that %s names survives a reload', async (code) => {
    const t = tab([naming(code, 'e1'), first])
    const { status, key } = await t.checkout.buy(card)
    expect(status).toBe('refused')
    void t.checkout.adopt()
    await reaches(t.checkout, 'pending')
    t.sekali.close()

    const again = tab([found(), first, order('e2', 'paid')], { storage: t.storage })
    void again.checkout.resume()
    await until(again.checkout, (state) => state.enrollment)
    expect(await again.checkout.replace(card)).toMatchObject({ status: 'paid', key })
    expect(again.bodies()).toMatchObject([{ replaces: 'e1' }])
  })

  test('an order that then expires frees the next purchase', async () => {
    const t = tab([naming('already_enrolled', 'e1'), first, order('e1', 'expired'), order('e2', 'paid')])
    await t.checkout.buy(card)
    expect(await settle(t.checkout.adopt())).toMatchObject({ status: 'declined', problem: undefined })
    await t.checkout.buy(card)
    expect(t.bodies().at(-1).replaces).toBeUndefined()
  })

  test('another course’s order is refused', async () => {
    const t = tab([naming('too_many_open_orders', 'e1'), order('e1', 'pending', { course_id: 'rust' })])
    await t.checkout.buy(card)
    expect(await t.checkout.adopt()).toMatchObject({ status: 'refused', problem: { enrollment_id: undefined } })
  })
})
