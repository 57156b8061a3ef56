import { randomUUID } from 'node:crypto'
import type { Page, Route } from 'playwright-core'
import { expect, test } from 'vitest'
import { api, applyVoucher, button, open, openTab, orders, payButton, payWith, reach, says, turnOn } from './checkout-page.js'

const REPLACED = 'virtual_account Rp125.000 cancelled'

/** A buyer who has used a voucher to open a virtual account. */
async function waiting() {
  const learner = await open()
  await applyVoucher(learner.page)
  await payWith(learner.page, 'BCA virtual account')
  await learner.page.getByTestId('va').waitFor()
  return learner
}

async function switchTo(page: Page, method: string) {
  await button(page, 'Pay another way').click()
  await payWith(page, method)
}

test('another way keeps the voucher through a reload and a lost reply, and every tab follows', async () => {
  const { context, page, state } = await waiting()
  const other = await openTab(context, 'pending')
  await page.reload()
  await turnOn(page, 'Lose the reply')
  await page.getByLabel('Double-click').check()
  await switchTo(page, 'QRIS')
  expect(await other.getByTestId('qr').innerText()).toBe(await page.getByTestId('qr').innerText())
  await button(page, 'Pay as the buyer').click()
  for (const tab of [page, other]) await reach(tab, 'paid')

  expect(await orders(context)).toEqual([REPLACED, 'qris Rp125.000 paid'])
  expect(await state()).toMatchObject({ keys: 2, charges: 1 })
})

test('a reload before the replacement arrives leaves one order to pay, even if it arrives late', async () => {
  const { context, page, sent } = await waiting()
  const held = new Promise<Route>((resolve) => void page.route('**/api/enrollments', resolve, { times: 1 }))
  await switchTo(page, 'QRIS')
  const late = (await held).request().postDataJSON()
  await page.reload()
  await says(page, /order for Rp125\.000 still stands/)

  await api(context, '/api/enrollments', { ...late, idempotency_key: sent.keys[1] })
  await page.getByTestId('qr').waitFor()
  await says(page, /^Waiting for your payment/)
  expect(await orders(context)).toEqual([REPLACED, 'qris Rp125.000 pending'])
})

test('a reload after the replacement arrives shows the new order', async () => {
  const { context, page } = await waiting()
  await page.route('**/api/enrollments', (route) => void route.fetch().catch(() => {}), { times: 1 })
  await switchTo(page, 'QRIS')
  await expect.poll(() => orders(context)).toEqual([REPLACED, 'qris Rp125.000 pending'])
  await page.reload()
  await says(page, /^Waiting for your payment of Rp125\.000/)
  expect(await page.getByTestId('qr').isVisible()).toBe(true)
})

test('a refused replacement leaves the old order on show, after a reload too', async () => {
  const { context, page, state } = await waiting()
  const account = await page.getByTestId('va').innerText()
  await button(page, 'Pay another way').click()
  await page.getByLabel('Voucher').fill('WRONG')
  await payButton(page).click()
  await says(page, /no such voucher\. Your order for Rp125\.000 still stands/)
  await page.reload()
  expect(await page.getByTestId('va').innerText()).toBe(account)

  await switchTo(page, 'My balance')
  await reach(page, 'paid')
  expect(await orders(context)).toEqual([REPLACED, 'balance Rp125.000 paid'])
  expect(await state()).toMatchObject({ keys: 2, charges: 1 })
})

test('an order that turns out to be paid is not paid again', async () => {
  const { context, page } = await waiting()
  // The page hears nothing of the payment until it has sent the replacement.
  let sent!: () => void
  const replacing = new Promise<void>((resolve) => (sent = resolve))
  await page.route('**/api/enrollments/*', (route) => replacing.then(() => route.continue()))
  await page.route('**/api/enrollments', (route) => context.request.post('/demo/pay').then(() => route.continue()).then(sent))
  await switchTo(page, 'A card that pays')

  await says(page, /already enrolled, for Rp125\.000/)
  expect(await orders(context)).toEqual(['virtual_account Rp125.000 paid'])
})

test('after a declined replacement, the next card pays with the voucher', async () => {
  const { context, page } = await waiting()
  await switchTo(page, 'A card that is declined')
  await says(page, /^Your card was declined/)
  await payWith(page, 'A card that pays')
  await reach(page, 'paid')

  expect(await orders(context)).toEqual([REPLACED, 'card Rp125.000 failed', 'card Rp125.000 paid'])
})

test('another device’s unpaid order for a course that is sold once can be opened and replaced', async () => {
  const { context, page } = await open('/?course=certification')
  await api(context, '/api/enrollments', { course_id: 'certification', amount_cents: 150000000, idempotency_key: randomUUID(), payment_method: { type: 'qris' } })
  await payButton(page).click()
  await button(page, 'Open my order').click()
  await says(page, /already have an unpaid order for Rp1\.500\.000/)
  await switchTo(page, 'A card that pays')
  await reach(page, 'paid')

  expect(await orders(context)).toEqual(['qris Rp1.500.000 cancelled', 'card Rp1.500.000 paid'])
})
