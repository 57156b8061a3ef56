// The transfer page as its tests use it.
import type { Page, Route } from 'playwright-core'
import { expect } from 'vitest'
import { visit } from '../harness.js'
import { serveInertia2 } from './inertia2.js'

export const MODES = [
  { inertia: 3, via: 'useForm', path: '/transfer' },
  { inertia: 3, via: 'useHttp', path: '/api/transfers' },
  { inertia: 2, via: 'useForm', path: '/transfer' },
]

export const recipient = (page: Page) => page.getByLabel('Recipient account')
export const amount = (page: Page) => page.getByLabel('Amount in rupiah')
export const button = (page: Page, name: string | RegExp = /^Send/) => page.getByRole('button', { name })
export const press = (page: Page, name?: string) => button(page, name).click()
export const reaches = (page: Page, status: string) => page.locator(`form[data-status=${status}]`).waitFor()
export const notice = (page: Page) => page.getByRole('status').innerText()
const payeeOf = async (page: Page) => (await button(page, "demo's payee").innerText()).replace(/^\D+/, '')

export async function fill(page: Page, rupiah: string, to?: string) {
  await recipient(page).fill(to ?? (await payeeOf(page)))
  await amount(page).fill(rupiah)
}

export async function send(page: Page, rupiah: string, status: string, to?: string) {
  await fill(page, rupiah, to)
  await Promise.all([page.waitForRequest((request) => request.method() === 'POST'), press(page)])
  await reaches(page, status)
}

export function transferPage({ inertia, via, path }: (typeof MODES)[number]) {
  async function load(page: Page) {
    await page.goto('/transfer')
    await page.getByLabel(via).check()
    return page
  }

  async function open() {
    const demo = await visit('/demo/state')
    if (inertia === 2) await serveInertia2(demo.context)
    await load(demo.page)
    const onSubmit = (handle: (route: Route) => unknown) =>
      demo.context.route(`**${path}`, (route) => (route.request().method() === 'POST' ? handle(route) : route.fallback()))
    return { ...demo, onSubmit, payee: await payeeOf(demo.page) }
  }

  /** Leaves a transfer of Rp50.000 made, and a freshly loaded page that never heard so. */
  async function openInDoubt() {
    const demo = await open()
    let made: Promise<unknown> | undefined
    await demo.onSubmit((route) => (made ? route.fallback() : (made = route.fetch())))
    await send(demo.page, '50000', 'sending')
    await expect.poll(demo.state).toMatchObject({ transfers: 1 })
    await made
    await reaches(await load(demo.page), 'unknown')
    return demo
  }

  return { load, open, openInDoubt }
}
