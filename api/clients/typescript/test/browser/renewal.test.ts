// The client alone against the real server, as an app would use it that never calls reset.
import { expect, onTestFinished, test } from 'vitest'
import { checkoutNotice, Sekali } from '../../src/index.js'
import { baseUrl } from '../harness.js'
import { memory } from '../unit/fakes.js'

const CLUB = { amount_cents: 10000000 }

async function member() {
  const { user_id: userId, token } = await (await fetch(`${baseUrl()}/demo/session`)).json()
  const read = async (path: string) => (await fetch(`${baseUrl()}/api/${path}`, { headers: { Authorization: `Bearer ${token}` } })).json()
  const device = memory()
  let client: Sekali | undefined
  onTestFinished(() => client?.close())

  /** Closes the page, and opens another. */
  function load({ storage = device, send = fetch } = {}) {
    client?.close()
    client = new Sekali({ baseUrl: baseUrl(), userId, token: () => token, storage, fetch: send })
    return client.checkout('study-club')
  }

  const checkout = load()
  const first = (await checkout.buy(CLUB)).enrollment!
  return { checkout, load, read, renewal: { ...CLUB, renews: first.id }, bought: async () => (await read('enrollments')).data.length }
}

test('each renewal is bought once, however often it is asked for', async () => {
  const { checkout, load, renewal, bought } = await member()
  const [second, twin] = await Promise.all([checkout.buy(renewal), checkout.buy(renewal)])
  expect(second.enrollment).toMatchObject({ payment_status: 'paid', renews: renewal.renews })
  for (const again of [twin, await checkout.buy(renewal), await checkout.buy(CLUB), await load().buy(renewal)]) {
    expect(again.enrollment?.id).toBe(second.enrollment!.id)
  }
  expect(await bought()).toBe(2)

  const third = await load().buy({ ...CLUB, renews: second.enrollment!.id })
  expect(third.enrollment?.renews).toBe(second.enrollment!.id)
  expect(await bought()).toBe(3)
})

test.each(['never', 'under way', 'done'])('the saved key of the first term does not swallow a renewal, with the look-up %s', async (lookUp) => {
  const { load, renewal, bought } = await member()
  const checkout = load()
  const resumed = lookUp === 'never' ? undefined : checkout.resume()
  if (lookUp === 'done') await resumed
  expect((await checkout.buy(renewal)).enrollment).toMatchObject({ payment_status: 'paid', renews: renewal.renews })
  expect(await bought()).toBe(2)
})

test('nor does it after a try that had no answer', async () => {
  const { load, renewal } = await member()
  expect((await load({ send: async () => new Response('Blocked', { status: 403 }) }).buy(renewal)).status).toBe('interrupted')
  expect((await load().buy(renewal)).enrollment).toMatchObject({ payment_status: 'paid', renews: renewal.renews })
})

test.each([false, true])('a retry that names the enrollment which its lost try made buys no more (look-up: %s)', async (lookUp) => {
  const { load, read, renewal, bought } = await member()
  const blocked = load({ send: (url, init) => fetch(url, init).then((reply) => (reply.status === 201 ? new Response('Blocked', { status: 403 }) : reply)) })
  expect((await blocked.buy(renewal)).status).toBe('interrupted')

  const { enrollment_id: latest } = await read('courses/study-club/access')
  const checkout = load()
  if (lookUp) void checkout.resume()
  expect((await checkout.buy({ ...CLUB, renews: latest })).enrollment?.id).toBe(latest)
  expect(await bought()).toBe(2)
})

test('a retry and a replacement that do not name the renewal keep it', async () => {
  const { checkout: before, load, renewal } = await member()
  await before.reset()
  const qris = { ...CLUB, payment_method: { type: 'qris' } } as const
  await load({ send: async () => new Response('Blocked', { status: 403 }) }).buy({ ...renewal, ...qris })

  const checkout = load()
  expect((await checkout.resume()).purchase?.renews).toBe(renewal.renews)
  void checkout.buy(qris)
  await expect.poll(() => checkout.state.enrollment).toMatchObject({ payment_status: 'pending', renews: renewal.renews })
  expect((await checkout.replace(CLUB)).enrollment).toMatchObject({ payment_status: 'paid', renews: renewal.renews })
})

test('another device is told of the access that it has, and renews the order that it opened', async () => {
  const { load, renewal } = await member()
  const storage = memory()
  const checkout = load({ storage })
  expect(checkoutNotice(await checkout.buy(CLUB))).toMatch(/^You already have this course.* renew your access/)
  expect(checkoutNotice(await checkout.adopt())).toMatch(/^You already have access until \d+ \w+ \d{4}/)
  expect((await load({ storage }).buy(renewal)).enrollment).toMatchObject({ payment_status: 'paid', renews: renewal.renews })
})
