import type { Page } from 'playwright-core'
import { expect, test } from 'vitest'
import { api, applyVoucher, button, notice, open, orders, payButton, payWith, reach, says } from './checkout-page.js'

const focused = (page: Page) => expect.poll(() => page.evaluate(() => document.activeElement?.textContent))

test('Enter in the voucher field applies the voucher, and never pays', async () => {
  const { page, state } = await open()
  await page.getByLabel('Voucher').press('Enter')
  await page.getByText('Type a voucher code first.').waitFor()
  await page.getByLabel('Voucher').fill('HEMAT50')
  await page.getByLabel('Voucher').press('Enter')
  await button(page, 'Pay Rp125.000').waitFor()

  expect(await page.locator('form').getByRole('alert').count()).toBe(0)
  expect(await state()).toMatchObject({ requests: 0 })
})

test('the QR code outlasts 15 s offline, and its payment is seen', async () => {
  const { context, page } = await open()
  await page.clock.install()
  await payWith(page, 'QRIS')
  const code = await page.getByTestId('qr').innerText()
  await context.setOffline(true)
  const since = await page.evaluate(() => Date.now())
  await expect.poll(() => page.clock.runFor(2_000).then(() => page.evaluate(() => Date.now()))).toBeGreaterThan(since + 20_000)
  await says(page, /cannot reach the shop/)
  expect(await page.getByTestId('qr').innerText()).toBe(code)

  await context.request.post('/demo/pay')
  await context.setOffline(false)
  await says(page, /^Paid Rp250\.000/)
})

test('a voucher survives a lost request and a reload', async () => {
  const { context, page, sent } = await open()
  await applyVoucher(page)
  await page.route('**/api/enrollments', () => {}, { times: 1 })
  await payWith(page, 'My balance')
  await expect.poll(() => sent.keys).toHaveLength(1)

  await page.reload()
  await says(page, /could not confirm your payment of Rp125\.000/)
  expect(await page.getByLabel('Voucher').inputValue()).toBe('HEMAT50')
  await button(page, 'Pay Rp125.000').click()
  await reach(page, 'paid')

  expect(await orders(context)).toEqual(['balance Rp125.000 paid'])
})

test('a reload after a refused voucher gives a clean form', async () => {
  const { page } = await open()
  await page.getByLabel('Voucher').fill('WRONG')
  await payButton(page).click()
  await says(page, /no such voucher/)

  await Promise.all([page.waitForResponse('**/api/enrollments?idempotency_key=*'), page.reload()])
  await reach(page, 'idle')
  expect(await notice(page).count()).toBe(0)
  expect(await page.getByLabel('Voucher').inputValue()).toBe('')
})

test('a decline whose reply was lost is not blamed on the next card', async () => {
  const { context, page, state } = await open()
  // A proxy's page takes the place of the decline, which ends the attempts at once.
  await page.route('**/api/enrollments', (route) => route.fetch().then(() => route.fulfill({ status: 403, body: 'Blocked' })), { times: 1 })
  await payWith(page, 'A card that is declined')
  await reach(page, 'interrupted')

  await payWith(page, 'A card that pays')
  await says(page, /^Your earlier card was declined/)
  await payButton(page).click()
  await reach(page, 'paid')

  expect(await orders(context)).toEqual(['card Rp250.000 failed', 'card Rp250.000 paid'])
  expect(await state()).toMatchObject({ charges: 1 })
})

test('a cancellation that fails says so at its first attempt', async () => {
  const { page } = await open()
  await payWith(page, 'QRIS')
  let attempts = 0
  await page.route('**/cancel', (route) => (++attempts === 1 ? route.abort() : undefined))
  await button(page, 'Cancel').click()

  await says(page, /could not be cancelled, and can still be paid/)
  expect(await page.getByTestId('qr').isVisible()).toBe(true)
})

test('Pay after ten wrong codes says when to try again, and works without a voucher', async () => {
  const { context, page, sent } = await open()
  for (let n = 0; n < 10; n++) await api(context, `/api/courses/go-basics/quote?voucher_code=WRONG${n}`)
  await page.getByLabel('Voucher').fill('HEMAT50')
  await payButton(page).click()
  await says(page, /Try again in 15 min, or pay without a voucher/)

  await page.getByLabel('Voucher').clear()
  await payButton(page).click()
  await reach(page, 'paid')
  await expect.poll(sent.outcomes).toEqual([429, 201])
})

test('a result takes the focus, and goes when the form changes', async () => {
  const { page, state } = await open()
  await page.getByLabel('Voucher').fill('HEMAT50')
  await payButton(page).press('Enter')
  await focused(page).toBe('With this voucher the total is not Rp250.000. Nothing was charged. Apply the voucher to see the total, then pay.')
  await page.getByLabel('Voucher').pressSequentially('XY')
  expect(await page.getByLabel('Voucher').inputValue()).toHaveLength(9)
  expect(await notice(page).count()).toBe(0)

  await page.getByLabel('Voucher').clear()
  await payWith(page, 'A card that is declined')
  await focused(page).toMatch(/^Your card was declined/)
  await page.getByLabel('A card that pays').check()
  expect(await notice(page).count()).toBe(0)

  await payButton(page).press('Enter')
  await focused(page).toBe('Paid Rp250.000. You are enrolled.')
  for (const key of ['Enter', 'Tab', 'Enter', 'Enter']) await page.keyboard.press(key)
  await focused(page).toBe('Go Basics')
  expect(await notice(page).count()).toBe(0)
  expect(await state()).toMatchObject({ charges: 1 })
})

test('the shop lists its courses and the account, and takes payment from the balance', async () => {
  const { context, page, state } = await open()
  expect(await page.getByRole('group', { name: 'Course' }).getByRole('radio').count()).toBe(6)
  expect(await page.getByTestId('account').innerText()).toBe((await api(context, '/api/wallet')).account)
  await payWith(page, 'My balance')
  await reach(page, 'paid')

  await page.getByLabel('Certification').check()
  await page.getByLabel(/My balance\s*Rp750\.000/).check()
  await payButton(page).click()
  await says(page, /^Your balance does not have enough to pay Rp1\.500\.000/)

  await page.getByLabel('Free Introduction').check()
  await button(page, 'Enroll for free').click()
  await says(page, /nothing to pay/)
  await page.reload()
  await says(page, /nothing to pay/)
  expect(await state()).toMatchObject({ charges: 1 })
})
