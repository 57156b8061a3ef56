import type { Page, Route } from 'playwright-core'
import { describe, expect, test } from 'vitest'
import { MAX_ATTEMPTS } from '../../src/retry.js'
import { amount, fill, MODES, notice, press, reaches, recipient, send, transferPage } from './transfer-page.js'

// Both versions show an error page in an iframe.
const errorDialog = (page: Page) => page.locator('iframe')

describe.each(MODES)('$via on Inertia $inertia', (mode) => {
  const { inertia, via } = mode
  const { load, open, openInDoubt } = transferPage(mode)
  // What the composable decides by itself is the same through every form, so one form is enough for it.
  const testOnce = (name: string, run: () => Promise<void>) => inertia === 3 && via === 'useForm' && test(name, run)

  testOnce('a double click sends one request', async () => {
    const { page, state } = await open()
    await page.getByLabel('Double-click').check()
    await send(page, '50.000', 'succeeded')
    // A slower second click finds nothing to send.
    expect(await amount(page).inputValue()).toBe('')
    await expect.poll(() => page.getByTestId('balance').innerText()).toMatch(/^Rp\s?950\.000$/)
    expect(await state()).toMatchObject({ requests: 1, transfers: 1 })
  })

  test('a lost reply is retried under the same key', async () => {
    const { page, state, setSwitches } = await open()
    await setSwitches({ lose_reply: true })
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ requests: 2, keys: 1, transfers: 1 })
  })

  testOnce('a reload mid-transfer keeps the key for the resubmit', async () => {
    const { page, state, setSwitches, onSubmit } = await open()
    await setSwitches({ slow_gateway: true })
    // The first reply is withheld, so that the reload comes before it however slow the browser is.
    let first: Promise<unknown> | undefined
    await onSubmit((route) => (first ? route.fallback() : (first = route.fetch())))
    await send(page, '50000', 'sending')
    await expect.poll(state).toMatchObject({ requests: 1 })
    await reaches(await load(page), 'unknown')
    await press(page, 'Resume')
    await reaches(page, 'succeeded')
    await first
    expect(await state()).toMatchObject({ keys: 1, transfers: 1 })
  })

  test('two tabs make one transfer', async () => {
    const { context, page, state, setSwitches, onSubmit } = await open()
    const tabs = [page, await load(await context.newPage())]
    await setSwitches({ slow_gateway: true })
    const conflicts: Page[] = []
    context.on('response', (response) => response.status() === 409 && conflicts.push(response.frame().page()))
    const held: Route[] = []
    await onSubmit((route) => (held.length < 2 ? held.push(route) : route.fallback()))
    for (const tab of tabs) await send(tab, '50000', 'sending')
    await expect.poll(() => held.length).toBe(2)
    await Promise.all(held.map((route) => route.fallback()))

    // The slow switch holds the key's lock only on the Inertia route.
    if (via === 'useForm') {
      await expect.poll(() => conflicts.length).toBeGreaterThan(0)
      await conflicts[0]!.locator('.notice', { hasText: 'Still working' }).waitFor()
    }
    for (const tab of tabs) {
      await reaches(tab, 'succeeded')
      expect(await errorDialog(tab).count()).toBe(0)
    }
    expect(await state()).toMatchObject({ requests: 2 + conflicts.length, keys: 1, transfers: 1 })
  })

  test('a corrected form goes through under the same key', async () => {
    const { page, state } = await open()
    await send(page, '50000', 'invalid', '1234')
    expect(await page.locator('form').getByRole('alert').count()).toBe(1)
    expect(await recipient(page).getAttribute('aria-invalid')).toBe('true')
    await send(page, '50000', 'succeeded')
    expect(await page.locator('form').getByRole('alert').count()).toBe(0)
    expect(await state()).toMatchObject({ requests: 2, keys: 1, transfers: 1 })
  })

  test('after a 402 the next try has a new key', async () => {
    const { page, state } = await open()
    await send(page, '2.000.000', 'declined')
    expect(await notice(page)).toMatch(/balance/i)
    expect(await errorDialog(page).count()).toBe(0)
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ requests: 2, keys: 2, transfers: 1 })
  })

  test('success renews the key, so the same transfer can be made again', async () => {
    const { page, state } = await open()
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ keys: 1, transfers: 1 })
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ keys: 2, transfers: 2 })
  })

  testOnce('a reset renews a key that is known to be unspent', async () => {
    const { page, state } = await open()
    await send(page, '50000', 'invalid', '1234')
    await press(page, 'Start over')
    await expect.poll(() => recipient(page).inputValue()).toBe('')
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ keys: 2, transfers: 1 })
  })

  testOnce('a reset keeps a key in doubt, even after a validation error', async () => {
    const { page, state } = await openInDoubt()
    // A control character is refused before the server looks at the key.
    await page.getByLabel('Notes').fill('\u0007')
    await send(page, '50000', 'invalid')
    await press(page, 'Start over')
    await reaches(page, 'unknown')
    // What is resumed is the transfer in doubt, and not the one that was refused.
    await reaches(await load(page), 'unknown')
    await press(page, 'Resume')
    await reaches(page, 'succeeded')
    expect(await state()).toMatchObject({ keys: 1, transfers: 1 })
  })

  testOnce('a tab in doubt keeps the key that another tab has settled', async () => {
    const { context, page, state } = await openInDoubt()
    await send(await load(await context.newPage()), '50000', 'succeeded')
    await send(page, '50000', 'succeeded')
    expect(await state()).toMatchObject({ requests: 3, keys: 1, transfers: 1 })
  })

  testOnce('other details under a spent key are reported, and wait for a reset', async () => {
    const { page, state } = await openInDoubt()
    await send(page, '70000', 'reused')
    expect(await notice(page)).toContain('already processed')
    await page.locator('form').dispatchEvent('submit')
    await press(page, 'Start over')
    await reaches(page, 'idle')
    expect(await state()).toMatchObject({ requests: 2, keys: 1, transfers: 1 })
    await send(page, '70000', 'succeeded')
    expect(await state()).toMatchObject({ keys: 2, transfers: 2 })
  })

  test('timeouts are retried up to the limit, and the key outlives them', async () => {
    const { page, state, onSubmit } = await open()
    await page.clock.install()
    const keys: (string | undefined)[] = []
    let hang = true
    let cancelled = 0
    await onSubmit((route) => {
      keys.push(route.request().headers()['idempotency-key'])
      return hang || route.fallback()
    })
    await send(page, '50000', 'sending')
    await expect
      .poll(async () => {
        const status = await page.locator('form').getAttribute('data-status')
        // Time moves only once the attempt in flight has been seen, or while none is.
        const inFlight = keys.length > cancelled
        await page.clock.fastForward(inFlight ? 30_000 : 1000)
        if (inFlight) cancelled++
        return status
      })
      .toBe('unknown')
    expect(keys).toHaveLength(MAX_ATTEMPTS)
    hang = false
    await send(page, '50000', 'succeeded')
    expect(new Set(keys).size).toBe(1)
    expect(await state()).toMatchObject({ transfers: 1 })
  })

  testOnce('a retry does not send an edit that nobody confirmed', async () => {
    const { page, onSubmit } = await open()
    let attempts = 0
    await onSubmit(async (route) => {
      attempts++
      // The demo locks its fields while busy, but another app may not.
      await amount(page).evaluate((input: HTMLInputElement) => {
        input.value = '500000'
        input.dispatchEvent(new Event('input'))
      })
      await route.abort()
    })
    await send(page, '50000', 'unknown')
    expect(attempts).toBe(1)
  })

  test('an interrupted transfer is shown after a reload, and is resumed', async () => {
    const { page, state, payee } = await openInDoubt()
    expect(await notice(page)).toContain(`Rp50.000 to ${payee} was interrupted`)
    expect(await amount(page).inputValue()).toBe('50000')
    expect(await state()).toMatchObject({ requests: 1 })
    await amount(page).fill('70000')
    expect(await notice(page)).toContain('Rp50.000')
    await press(page, 'Resume')
    await reaches(page, 'succeeded')
    expect(await notice(page)).toBe(`Your transfer of Rp50.000 to ${payee} was sent.`)
    expect(await state()).toMatchObject({ requests: 2, keys: 1, transfers: 1 })
    await load(page)
    await send(page, '70000', 'succeeded')
    expect(await state()).toMatchObject({ keys: 2, transfers: 2 })
  })

  testOnce('validation errors for the very details in doubt end the doubt', async () => {
    const { page, state, setSwitches } = await open()
    await setSwitches({ lose_reply: true })
    await send(page, '50000', 'invalid', '1234')
    await press(await load(page), 'Start over')
    await expect.poll(() => page.locator('[name=recipient]:focus').count()).toBe(1)
    expect(await notice(page)).toBe('')
    expect(await state()).toMatchObject({ requests: 2, transfers: 0 })
  })

  if (via === 'useForm') {
    test.each([
      { status: 'succeeded', to: undefined, says: /Rp50\.000 to .* was sent/, transfers: 1 },
      { status: 'invalid', to: '1234', says: /not an account number/, transfers: 0 },
    ])('after new assets force a reload, the page says $status', async ({ status, to, says, transfers }) => {
      const { page, state, onSubmit } = await open()
      let posts = 0
      await onSubmit((route) => route.fallback(posts++ ? {} : { headers: { ...route.request().headers(), 'x-inertia-version': 'old' } }))
      await fill(page, '50000', to)
      await Promise.all([page.waitForEvent('load'), press(page)])
      await reaches(page, status)
      expect(await page.locator('form').innerText()).toMatch(says)
      expect(await state()).toMatchObject({ requests: 2, keys: 1, transfers })
    })

    testOnce('a backend that always forces a reload is asked only once more', async () => {
      const { page, onSubmit } = await open()
      let posts = 0
      let loads = 0
      page.on('load', () => loads++)
      await onSubmit((route) => (posts++, route.fulfill({ status: 409, headers: { 'X-Inertia-Location': '/transfer' } })))
      await fill(page, '50000')
      await press(page)
      await expect.poll(() => loads).toBe(2)
      await reaches(page, 'unknown')
      await page.getByRole('button', { name: 'Resume' }).click({ trial: true })
      expect([posts, loads]).toEqual([2, 2])
    })
  }

  if (via === 'useHttp') {
    test('offline, it says at once that nothing was sent', async () => {
      const { context, page, state } = await open()
      await fill(page, '50000')
      await context.setOffline(true)
      await press(page)
      await reaches(page, 'refused')
      expect(await notice(page)).toMatch(/Rp50\.000 .* was not sent\. Check your connection/)
      await context.setOffline(false)
      await send(page, '50000', 'succeeded')
      expect(await state()).toMatchObject({ requests: 1, transfers: 1 })
    })

    test('a token that expires between retries keeps the key', async () => {
      const { page, state, setSwitches } = await open()
      await setSwitches({ lose_reply: true })
      let tokens = 0
      await page.route('**/demo/session', (route) => route.continue(++tokens === 2 ? { url: `${route.request().url()}?expired=true` } : {}))
      const unauthorized = page.waitForResponse((response) => response.status() === 401)
      await send(page, '50000', 'refused')
      await unauthorized
      await send(page, '50000', 'succeeded')
      expect(await state()).toMatchObject({ keys: 1, transfers: 1 })
    })
  } else {
    test("another request's error still opens Inertia's dialog", async () => {
      const { page, onSubmit } = await open()
      await onSubmit(() => {})
      await page.route('**/broken', (route) => route.fulfill({ status: 500, body: 'Broken' }))
      await send(page, '50000', 'sending')
      await page.evaluate(`for (const name of ['invalid', 'httpException']) document.addEventListener('inertia:' + name, () => (window.fired = name))`)
      await page.evaluate(`document.querySelector('#app').__vue_app__.config.globalProperties.$inertia.visit('/broken', { async: true })`)
      await errorDialog(page).waitFor()
      expect(await page.evaluate('window.fired')).toBe(inertia === 2 ? 'invalid' : 'httpException')
      expect(await page.locator('form').getAttribute('data-status')).toBe('sending')
    })
  }
})
