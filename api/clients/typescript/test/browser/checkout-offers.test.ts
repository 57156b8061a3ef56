import { randomUUID } from 'node:crypto'
import type { BrowserContext, Page } from 'playwright-core'
import { expect, inject, onTestFinished, test } from 'vitest'
import type { Enrollment } from '../../src/index.js'
import { serve } from '../setup.js'
import { api, button, open, orders, payButton, payWith, reach, says, turnOn } from './checkout-page.js'

const DAY_MS = 86_400_000
const JAKARTA = { timezoneId: 'Asia/Jakarta' }
const RENEW = 'Pay Rp100.000 to renew'

const contents = (page: Page) => expect.poll(async () => (await page.locator('.contents li').allInnerTexts()).map((row) => row.replace(/\s+/g, ' ')))
const enrollments = async (context: BrowserContext): Promise<Enrollment[]> => (await api(context, '/api/enrollments')).data.reverse()

/** The end of the day that is so many after the order's payment, as the page words it. */
function endAfter({ paid_at }: Enrollment, days: number): string {
  return `${new Date(Date.parse(paid_at!) + days * DAY_MS).toLocaleDateString('en-GB', { dateStyle: 'long', timeZone: JAKARTA.timezoneId })} at 23:59`
}

async function joinClub() {
  const learner = await open('/?course=study-club', JAKARTA)
  await payButton(learner.page).click()
  await reach(learner.page, 'paid')
  return { ...learner, first: (await enrollments(learner.context))[0]! }
}

test('a bundle shows its parts, opens them with one charge, and its timed part is renewed alone', async () => {
  const { context, page, state } = await open('/?course=go-career', { ...JAKARTA, viewport: { width: 320, height: 720 } })
  await contents(page).toEqual(['Go Basics for ever', 'Certification for ever', 'Study Club 30 days'])
  await turnOn(page, 'Lose the reply')
  await button(page, 'Pay Rp1.600.000').click()
  await says(page, /^Paid Rp1\.600\.000/)
  const bundle = (await enrollments(context))[0]!
  await contents(page).toEqual(['Go Basics for ever Open', 'Certification for ever Open', `Study Club 30 days Open until ${endAfter(bundle, 30)}`])
  expect(await state()).toMatchObject({ requests: 2, keys: 1, charges: 1 })
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320)

  await page.getByLabel('Certification').check()
  await says(page, /^You already have this course\.$/)
  expect(await payButton(page).count()).toBe(0)

  await page.getByLabel('Study Club').check()
  await button(page, RENEW).click()
  await contents(page).toEqual([`Access 30 days Open until ${endAfter(bundle, 60)}`])
  expect((await enrollments(context)).map((each) => each.renews)).toEqual([undefined, bundle.id])
})

test('timed access shows its end, and a double click with a lost reply renews it once', async () => {
  const { context, page, state, first } = await joinClub()
  await says(page, new RegExp(`^Paid Rp100\\.000, for access until ${endAfter(first, 30)}`))
  await page.reload()
  await turnOn(page, 'Lose the reply')
  await page.getByLabel('Double-click').check()
  await button(page, 'Renew').click()
  await button(page, RENEW).click()

  await contents(page).toEqual([`Access 30 days Open until ${endAfter(first, 60)}`])
  expect((await enrollments(context)).map((each) => each.renews)).toEqual([undefined, first.id])
  expect(await state()).toMatchObject({ requests: 3, keys: 2, charges: 2 })
})

test('a renewal survives a lost request, a reload and paying another way', async () => {
  const { context, page, sent, first } = await joinClub()
  await button(page, 'Renew').click()
  await page.route('**/api/enrollments', () => {}, { times: 1 })
  await payWith(page, 'QRIS')
  await expect.poll(() => sent.keys).toHaveLength(2)

  await page.reload()
  await reach(page, 'interrupted')
  await button(page, RENEW).click()
  await button(page, 'Pay another way').click()
  await payWith(page, 'My balance')
  await reach(page, 'paid')

  expect(sent.keys[2]).toBe(sent.keys[1])
  expect(await orders(context)).toEqual(['card Rp100.000 paid', 'qris Rp100.000 cancelled', 'balance Rp100.000 paid'])
  expect((await enrollments(context)).map((each) => each.renews)).toEqual([undefined, first.id, first.id])
})

test('a page that missed a renewal on another device is refused, and shows the new end', async () => {
  const { context, page, state, first } = await joinClub()
  await button(page, 'Renew').click()
  await api(context, '/api/enrollments', { course_id: 'study-club', amount_cents: 10000000, idempotency_key: randomUUID(), renews: first.id })
  await button(page, RENEW).click()

  await says(page, /^There is a newer order for this course.* Nothing was charged/)
  await contents(page).toEqual([`Access 30 days Open until ${endAfter(first, 60)}`])
  expect(await state()).toMatchObject({ charges: 2 })
})

test('a bundle bought meanwhile is not taken for the unpaid renewal', async () => {
  const { context, page, first } = await joinClub()
  await button(page, 'Renew').click()
  await payWith(page, 'QRIS')
  await button(page, 'Pay another way').click()
  await page.getByLabel('My balance').check()
  await api(context, '/api/enrollments', { course_id: 'go-career', amount_cents: 160000000, idempotency_key: randomUUID() })
  await button(page, RENEW).click()
  await says(page, /newer order.* Your order for Rp100\.000 still stands/)
  await contents(page).toEqual([`Access 30 days Open until ${endAfter(first, 60)}`])

  await button(page, 'Pay another way').click()
  await payWith(page, 'My balance')
  await contents(page).toEqual([`Access 30 days Open until ${endAfter(first, 90)}`])
})

// It edits the courses, so it has a server of its own.
test('the price is that of the date, and a full part is pointed out', { timeout: 300_000 }, async () => {
  const { program, assets } = inject('built')
  const server = await serve(program, ['demo', '--assets', assets])
  onTestFinished(server.stop)
  const headers = { Authorization: `Bearer ${/Admin's token[^:]*:\s(\S+)/.exec(server.printed)![1]}` }
  const { context, page } = await open(`${server.url}/?course=go-career`)
  const admin = (method: string, path: string, data: object) =>
    context.request.fetch(`${server.url}/api/${path}`, { method, data, headers, failOnStatusCode: true })

  await admin('PATCH', 'courses/go-career', { prices: [{ price_cents: 90000000, until: '2040-01-31' }] })
  await button(page, 'Pay Rp1.600.000').click()
  await says(page, /^The price is no longer Rp1\.600\.000\. Nothing was charged/)
  await page.getByLabel(/Go Career Bundle\s*Rp900\.000/).waitFor()

  await admin('PATCH', 'courses/certification', { seats: 1 })
  await admin('POST', 'enrollments', { course_id: 'certification', amount_cents: 150000000, idempotency_key: randomUUID() })
  await button(page, 'Pay Rp900.000').click()
  await says(page, /^Every seat is taken in one of the courses in this bundle\. Nothing was charged/)
  await contents(page).toContain('Certification for ever Full')

  await admin('PATCH', 'courses/certification', { seats: null })
  await button(page, 'Pay Rp900.000').click()
  await says(page, /^Paid Rp900\.000/)
})
