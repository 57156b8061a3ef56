import { expect, test } from 'vitest'
import { hold, notice, open, openTab, orders, payButton, reach, shownKey, turnOn } from './checkout-page.js'

test('a double click charges once', async () => {
  const { context, page, state, sent } = await open()
  const release = await hold(context)
  await page.getByLabel('Double-click').check()
  await payButton(page).dblclick()
  await payButton(page).click()
  release()
  await reach(page, 'paid')

  expect(sent.keys).toHaveLength(1)
  expect(await state()).toMatchObject({ keys: 1, charges: 1 })
})

test('a lost reply is retried under the same key', async () => {
  const { page, state, sent } = await open()
  await turnOn(page, 'Lose the reply')
  await payButton(page).click()
  await reach(page, 'paid')

  await expect.poll(sent.outcomes).toEqual(['lost', 201])
  expect(await state()).toMatchObject({ requests: 2, keys: 1, charges: 1 })
})

test('with every switch on, the panel shows several requests and one charge', async () => {
  const { page, state } = await open()
  await turnOn(page, 'Lose the reply')
  await turnOn(page, 'Slow gateway')
  await page.getByLabel('Double-click').check()
  await payButton(page).click()
  await reach(page, 'paid')

  const { requests, keys, charges } = await state()
  expect(requests).toBeGreaterThan(1)
  expect({ keys, charges }).toEqual({ keys: 1, charges: 1 })
  await expect.poll(() => page.locator('[data-count]').allInnerTexts()).toEqual([String(requests), '1', '1'])
})

test('a reload while a card is being charged resumes that payment', async () => {
  const { context, page, state, setSwitches, sent } = await open()
  await setSwitches({ slow_gateway: true })
  // The test forwards the request and withholds the reply, so the reload comes first however slow the machine is.
  await page.route('**/api/enrollments', (route) => void route.fetch().catch(() => {}), { times: 1 })
  await payButton(page).click()
  await expect.poll(() => orders(context)).toHaveLength(1)
  await reach(page, 'sending')

  await page.reload()
  await reach(page, 'paid')

  expect(await shownKey(page)).toBe(sent.keys[0])
  expect(await state()).toMatchObject({ keys: 1, charges: 1 })
})

test('a reload before the request arrives keeps the key for the next press', async () => {
  const { page, state, sent } = await open()
  await page.route('**/api/enrollments', () => {}, { times: 1 })
  await payButton(page).click()
  await expect.poll(() => sent.keys).toHaveLength(1)

  await page.reload()
  await reach(page, 'interrupted')
  await payButton(page).click()
  await reach(page, 'paid')

  expect(sent.keys).toEqual([sent.keys[0], sent.keys[0]])
  expect(await state()).toMatchObject({ keys: 1, charges: 1 })
})

test('a reload while QRIS is pending shows the same code and follows it to the end', async () => {
  const { page, state } = await open()
  await page.getByLabel('QRIS').check()
  await payButton(page).click()
  const code = await page.getByTestId('qr').innerText()
  const key = await shownKey(page)

  await page.reload()
  expect(await page.getByTestId('qr').innerText()).toBe(code)
  expect(await shownKey(page)).toBe(key)
  expect(await state()).toMatchObject({ charges: 0 })
  await page.getByRole('button', { name: 'Pay as the buyer' }).click()
  await reach(page, 'paid')

  expect(await state()).toMatchObject({ keys: 1, charges: 1 })
})

test('two tabs that pay at once share one key', async () => {
  const { context, page, state, sent } = await open()
  const tabs = [page, await openTab(context)]
  const release = await hold(context)
  await Promise.all(tabs.map((tab) => payButton(tab).click()))
  await expect.poll(() => sent.keys).toHaveLength(2)
  release()
  for (const tab of tabs) await reach(tab, 'paid')

  expect(await state()).toMatchObject({ requests: 2, keys: 1, charges: 1 })
})

test('a tab hears that another has paid, and sends nothing', async () => {
  const { context, page, state } = await open()
  const other = await openTab(context)
  await payButton(page).click()
  await reach(other, 'paid')

  expect(await state()).toMatchObject({ requests: 1, keys: 1, charges: 1 })
})

test('a stale tab that pays after the other has paid gets a replay', async () => {
  const { context, page, state } = await open()
  // Without the channel, the new tab misses the news as a frozen tab would.
  await context.addInitScript(() => Reflect.deleteProperty(window, 'BroadcastChannel'))
  const stale = await openTab(context)
  await payButton(page).click()
  await reach(page, 'paid')

  await payButton(stale).click()
  await reach(stale, 'paid')

  expect(await shownKey(stale)).toBe(await shownKey(page))
  expect(await state()).toMatchObject({ requests: 2, keys: 1, charges: 1 })
})

test('a token that expires between retries is renewed, and the key is kept', async () => {
  const { context, page, state, setSwitches, sent } = await open()
  await setSwitches({ lose_reply: true })
  const expired = await (await context.request.get('/demo/session?expired=true')).json()
  // From the second attempt until the page signs in again, the server receives a token that has really expired.
  let attempts = 0
  let renewed = false
  await page.route('**/demo/session', (route) => {
    renewed = true
    return route.continue()
  })
  await page.route('**/api/enrollments', (route) => {
    if (++attempts === 1 || renewed) return route.continue()
    return route.continue({ headers: { ...route.request().headers(), authorization: `Bearer ${expired.token}` } })
  })
  await payButton(page).click()
  await reach(page, 'paid')

  await expect.poll(sent.outcomes).toEqual(['lost', 401, 201])
  expect(await state()).toMatchObject({ keys: 1, charges: 1 })
})

test('a request corrected after a 422 goes under the same key', async () => {
  const { page, state, sent } = await open()
  await page.getByLabel('Voucher').fill('HEMAT05')
  await payButton(page).click()
  await reach(page, 'refused')
  expect(await notice(page).innerText()).toMatch(/voucher/)

  await page.getByLabel('Voucher').fill('HEMAT50')
  await page.getByRole('button', { name: 'Apply' }).click()
  await page.getByRole('button', { name: 'Pay Rp125.000' }).click()
  await reach(page, 'paid')

  await expect.poll(sent.outcomes).toEqual([422, 201])
  expect(await state()).toMatchObject({ requests: 2, keys: 1, charges: 1 })
})

test('after a decline, the next try has a new key and succeeds', async () => {
  const { page, state, sent } = await open()
  await page.getByLabel('A card that is declined').check()
  await payButton(page).click()
  await reach(page, 'declined')

  await page.getByLabel('A card that pays').check()
  await payButton(page).click()
  await reach(page, 'paid')

  await expect.poll(sent.outcomes).toEqual([402, 201])
  expect(await state()).toMatchObject({ requests: 2, keys: 2, charges: 1 })
})

test('a cancelled QRIS order frees the buyer to pay by card', async () => {
  const { page, state } = await open()
  await page.getByLabel('QRIS').check()
  await payButton(page).click()
  await page.getByRole('button', { name: 'Cancel' }).click()
  await page.getByLabel('A card that pays').check()
  await payButton(page).click()
  await reach(page, 'paid')

  expect(await state()).toMatchObject({ keys: 2, charges: 1 })
})

test('buying again is a new intent, and a second charge', async () => {
  const { page, state } = await open()
  await payButton(page).click()
  await page.getByRole('button', { name: 'Buy again' }).click()
  await payButton(page).click()
  await reach(page, 'paid')

  expect(await state()).toMatchObject({ requests: 2, keys: 2, charges: 2 })
})
