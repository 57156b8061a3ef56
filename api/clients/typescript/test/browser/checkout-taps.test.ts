import type { Locator } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { button, open, payButton, payWith, reach } from './checkout-page.js'

const GAP_MS = 250

describe.each([320, 360, 1280])('at %i px', (width) => {
  async function start() {
    const hasTouch = width < 1280
    const learner = await open('/', { viewport: { width, height: 720 }, hasTouch, isMobile: hasTouch })
    const { page } = learner
    const clicked = await page.evaluateHandle(() => {
      const names: string[] = []
      document.addEventListener('click', ({ target }) => {
        const control = (target as Element).closest('button, label, a')
        if (control) names.push(control.textContent)
      })
      return names
    })
    const cdp = await learner.context.newCDPSession(page)

    async function centre(control: Locator) {
      await control.click({ trial: true })
      const box = (await control.boundingBox())!
      return { x: box.x + box.width / 2, y: box.y + box.height / 2 }
    }

    // A finger does not wait for the page to acknowledge one tap before it makes the next.
    function tap(point: { x: number; y: number }, clickCount: number) {
      if (!hasTouch) return (['mousePressed', 'mouseReleased'] as const).map((type) => cdp.send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount }))
      return [cdp.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [point] }), cdp.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] })]
    }

    /** Taps at one spot, and gives the names of the controls that were pressed. "Paying…" is the same button as Pay. */
    async function taps(control: Locator, times = 2) {
      const point = await centre(control)
      await clicked.evaluate((names) => names.splice(0))
      const sent = tap(point, 1)
      for (let n = 2; n <= times; n++) {
        await page.waitForTimeout(GAP_MS)
        sent.push(...tap(point, n))
      }
      await Promise.all(sent)
      return [...new Set((await clicked.jsonValue()).map((name) => name.replace('Paying…', 'Pay Rp250.000')))]
    }
    return { ...learner, taps }
  }

  test('a double tap on Pay or on Buy again presses nothing else', async () => {
    const { page, state, taps } = await start()
    expect(await taps(payButton(page))).toEqual(['Pay Rp250.000'])
    await reach(page, 'paid')
    expect(await taps(button(page, 'Buy again'))).toEqual(['Buy again'])
    await reach(page, 'idle')
    expect(await state()).toMatchObject({ requests: 1, charges: 1 })

    // Nor does a thumb that goes on tapping.
    expect(await taps(payButton(page), 6)).toEqual(['Pay Rp250.000'])
    await reach(page, 'paid')
    expect(await state()).toMatchObject({ requests: 2, charges: 2 })
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width)
  })

  test('nor does one on the buttons of an unpaid order', async () => {
    const { page, state, taps } = await start()
    await payWith(page, 'QRIS')
    expect(await taps(button(page, 'Pay another way'))).toEqual(['Pay another way'])
    expect((await page.getByLabel('A card that pays').boundingBox())!.y).toBeGreaterThan(0)
    for (const name of ['Back to my order', 'Cancel']) expect(await taps(button(page, name))).toEqual([name])
    await reach(page, 'declined')
    expect(await state()).toMatchObject({ requests: 1, charges: 0 })
  })

  test('a button that appears exactly under the finger is not yet live', async () => {
    const { page, state, taps } = await start()
    await payButton(page).click()
    await reach(page, 'paid')
    await page.addStyleTag({ content: '.actions { position: fixed; top: 50%; left: 1rem }' })
    expect(await taps(button(page, 'Buy again'))).toEqual(['Buy again'])
    expect(await state()).toMatchObject({ requests: 1, charges: 1 })
  })
})
