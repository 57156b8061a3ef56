// What the checkout's tests do to the page, and read from it.
import type { BrowserContext, BrowserContextOptions, Page, Request } from 'playwright-core'
import { expect } from 'vitest'
import type { Enrollment } from '../../src/index.js'
import { visit } from '../harness.js'

const isEnroll = (request: Request) => request.method() === 'POST' && new URL(request.url()).pathname === '/api/enrollments'
export const payButton = (page: Page) => page.getByRole('button', { name: /^Pay(ing| Rp)/ })
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })
export const notice = (page: Page) => page.getByTestId('notice')
export const says = (page: Page, text: RegExp) => expect.poll(async () => (await notice(page).allInnerTexts()).join()).toMatch(text)
export const shownKey = (page: Page) => page.getByTestId('key').innerText()
export const reach = (page: Page, status: string) => expect.poll(() => page.locator('[data-status]').getAttribute('data-status')).toBe(status)

/** Records the key of each attempt to enroll from any tab, and its status, or "lost" if no whole reply came. */
function record(context: BrowserContext) {
  const keys: string[] = []
  const outcomes: Promise<number | 'lost' | undefined>[] = []
  context.on('request', (request) => {
    if (isEnroll(request)) keys.push(request.headers()['idempotency-key'] ?? request.postDataJSON().idempotency_key)
  })
  context.on('requestfailed', (request) => isEnroll(request) && outcomes.push(Promise.resolve('lost')))
  context.on('requestfinished', (request) => isEnroll(request) && outcomes.push(request.response().then((reply) => reply?.status())))
  return { keys, outcomes: () => Promise.all(outcomes) }
}

export async function open(path = '/', device?: BrowserContextOptions) {
  const learner = await visit(path, device)
  await reach(learner.page, 'idle')
  return { ...learner, sent: record(learner.context) }
}

export async function openTab(context: BrowserContext, status = 'idle') {
  const tab = await context.newPage()
  await tab.goto('/')
  await reach(tab, status)
  return tab
}

export async function turnOn(page: Page, name: string) {
  await Promise.all([page.waitForResponse('**/demo/switches'), page.getByLabel(name).check()])
}

/** Holds every attempt to enroll before it leaves the browser, until the returned function is called. */
export async function hold(context: BrowserContext) {
  let release!: () => void
  const released = new Promise<void>((resolve) => (release = resolve))
  await context.route('**/api/enrollments', (route) => released.then(() => route.continue()))
  return release
}

export async function payWith(page: Page, method: string) {
  await page.getByLabel(method).check()
  await payButton(page).click()
}

export async function applyVoucher(page: Page) {
  await page.getByLabel('Voucher').fill('HEMAT50')
  await button(page, 'Apply').click()
  await button(page, 'Pay Rp125.000').waitFor()
}

/** Calls the API as the page's learner, behind the page's back. */
export async function api(context: BrowserContext, path: string, data?: object) {
  const { token } = await (await context.request.get('/demo/session')).json()
  return (await context.request.fetch(path, { method: data ? 'POST' : 'GET', data, headers: { Authorization: `Bearer ${token}` } })).json()
}

/** The learner's orders as the server has them, oldest first. */
export async function orders(context: BrowserContext): Promise<string[]> {
  const { data }: { data: Enrollment[] } = await api(context, '/api/enrollments')
  return data.map((each) => `${each.payment_method.type} ${each.amount_display} ${each.payment_status}`).reverse()
}
