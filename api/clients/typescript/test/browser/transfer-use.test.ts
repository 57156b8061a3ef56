// What a person sees on the transfer page, and what their fingers can hit.
import { setTimeout as pause } from 'node:timers/promises'
import type { Locator, Page } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { amount, button, fill, MODES, notice, press, reaches, recipient, send, transferPage } from './transfer-page.js'

const { load, open, openInDoubt } = transferPage(MODES[0]!)
const alerts = (page: Page) => page.locator('form').getByRole('alert').allInnerTexts()
const focused = (page: Page) => page.evaluate(() => document.activeElement?.getAttribute('name') ?? document.activeElement?.className)
const lastEntry = (page: Page) => page.getByRole('listitem').first().innerText()

test('the recipient never fills itself, and the result and both histories name the other side', async () => {
  const [{ page }, friend] = [await open(), await open()]
  const [own, to] = await Promise.all([page, friend.page].map((tab) => tab.getByTestId('account').innerText()))
  expect(to).toMatch(/^\d{4}\s\d{4}\s\d{4}$/)
  expect(await recipient(page).inputValue()).toBe('')
  await page.getByLabel('Notes').fill('<b>Lunch</b>')
  await send(page, 'Rp 50.000,-', 'succeeded', to)
  expect(await notice(page)).toBe(`Your transfer of Rp50.000 to ${to} was sent.`)
  expect(await lastEntry(page)).toMatch(new RegExp(`^To ${to}\\s+<b>Lunch</b>.*-Rp50\\.000$`, 's'))
  expect(await lastEntry(await load(friend.page))).toContain(`From ${own}`)
  expect(await recipient(page).inputValue()).toBe('')

  for (const leave of [() => page.reload(), () => page.getByLabel('useHttp').check()]) {
    await recipient(page).fill(to!)
    await leave()
    expect(await recipient(page).inputValue()).toBe('')
  }
})

test('an amount is read as it is typed, or refused in rupiah before anything is sent', async () => {
  const { page, state } = await open()
  for (const typed of ['Rp50.000', 'Rp 50.000', '50.000,00', '50.000,-']) {
    await fill(page, typed)
    expect(await button(page).innerText()).toBe('Send Rp50.000')
  }
  const causes = { '': 'Enter an amount', '50,000': 'two different amounts', '1,50': 'whole rupiah', '0': 'Rp1 and', '20.000.000.000': 'Rp10.000.000.000' }
  for (const [typed, cause] of Object.entries(causes)) {
    await amount(page).fill(typed)
    expect(await alerts(page)).toEqual([])
    await amount(page).press('Enter')
    expect(await alerts(page)).toEqual([expect.stringContaining(cause)])
  }
  expect(await state()).toMatchObject({ requests: 0 })
})

test.each(MODES.slice(0, 2))('with $via, a result takes the focus, is in plain words, and goes with the next edit', async (mode) => {
  const { page } = await transferPage(mode).open()
  const steps = [
    { status: 'invalid', rupiah: '50000', to: '1234', focus: 'recipient', says: /Check each of its 12 digits/ },
    { status: 'invalid', rupiah: '50000', notes: '\u0007', focus: 'notes', says: /one line of plain text/ },
    { status: 'declined', rupiah: '2jt', focus: 'error', says: /too low for a transfer of Rp2\.000\.000 .* Try a smaller amount/ },
    { status: 'succeeded', rupiah: '50000', focus: 'success', says: /Rp50\.000 .* was sent/ },
  ]
  for (const { status, rupiah, to, notes = '', focus, says } of steps) {
    await page.getByLabel('Notes').fill(notes)
    await send(page, rupiah, status, to)
    await expect.poll(() => focused(page)).toBe(focus)
    const text = await page.locator('form').innerText()
    expect(text).toMatch(says)
    expect(text).not.toMatch(/key|cents/i)
    await (status === 'invalid' ? page.keyboard.type('5') : amount(page).fill('1'))
    await reaches(page, 'idle')
    expect([await notice(page), await alerts(page)]).toEqual(['', []])
  }
})

describe.each([320, 360, 1280])('at %d px, a second tap', (width) => {
  /** Taps one point twice, with a finger on a phone and else with the mouse. It gives the controls that were hit. */
  async function tapTwice(page: Page, target: Locator) {
    await target.click({ trial: true })
    const box = (await target.boundingBox())!
    const point = { x: box.x + box.width / 2, y: box.y + box.height / 2 }
    const hits = await page.evaluateHandle(() => {
      const found: (string | undefined)[] = []
      const note = ({ target }: Event) => found.push((target as Element).closest('a, button, label')?.textContent?.trim())
      addEventListener('pointerdown', note, true)
      return found
    })
    const input = await page.context().newCDPSession(page)
    const touch = () =>
      Promise.all([
        input.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point] }),
        input.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] }),
      ])
    const tap = width < 1280 ? touch : () => page.mouse.click(point.x, point.y)
    await Promise.all([tap(), pause(250).then(tap)])
    await expect.poll(() => hits.evaluate((found) => found.length)).toBe(2)
    return (await hits.jsonValue()).filter(Boolean)
  }

  async function sized<Demo extends { page: Page }>(opening: Promise<Demo>) {
    const demo = await opening
    await demo.page.setViewportSize({ width, height: 640 })
    return demo
  }

  test('on Send or Start over hits nothing', async () => {
    const { page, state } = await sized(open())
    const steps = [['invalid', '50000', '1234'], ['declined', '2jt'], ['succeeded', '50000']] as const
    for (const [sent, [status, rupiah, to]] of steps.entries()) {
      await fill(page, rupiah, to)
      expect(await tapTwice(page, button(page))).toEqual([expect.stringMatching(/^Send Rp/)])
      await reaches(page, status)
      expect(await state()).toMatchObject({ requests: sent + 1 })
    }
    expect(await notice(page)).toContain('was sent')
    // The errors of an empty form push the buttons down, and Start over pulls them up again.
    expect(await tapTwice(page, button(page))).toEqual(['Send'])
    expect(await alerts(page)).toHaveLength(2)
    expect(await tapTwice(page, button(page, 'Start over'))).toEqual(['Start over'])
    await expect.poll(() => focused(page)).toBe('recipient')
    expect(await alerts(page)).toEqual([])
    expect(await state()).toMatchObject({ requests: 3, transfers: 1 })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width)
  })

  test('on Resume hits nothing', async () => {
    const { page, state } = await sized(openInDoubt())
    expect(await tapTwice(page, button(page, 'Resume'))).toEqual(['Resume that transfer'])
    await reaches(page, 'succeeded')
    expect(await state()).toMatchObject({ requests: 2, transfers: 1 })
  })
})

test("the demo's payee is filled in on request", async () => {
  const { page, payee } = await open()
  await press(page, "demo's payee")
  expect(await recipient(page).inputValue()).toBe(payee)
  await expect.poll(() => focused(page)).toBe('rupiah')
})
