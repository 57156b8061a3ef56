// What staff do to the console. Every page that they reach is inspected on the way.
import { readFile } from 'node:fs/promises'
import { createRequire } from 'node:module'
import type Axe from 'axe-core'
import type { Locator, Page } from 'playwright-core'
import { expect } from 'vitest'
import { newContext } from '../harness.js'
import { phrase, type Language } from './console-words.js'

declare const axe: typeof Axe

export interface Device {
  language: Language
  width: number
  /** A phone has a touch screen, and its menu behind a button. */
  phone: boolean
}

export type Staff = Awaited<ReturnType<typeof openConsole>>

const AXE = await readFile(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')
const LOCALES = { en: 'en-GB', id: 'id-ID' }

/** Names a screen by its route and its state, whichever record it shows. */
function describeScreen() {
  const route = location.pathname.replace(/^(\/console\/(?!new\/|learner\/)\w+\/)[^/]+/, '$1:id')
  const marks = [...document.querySelectorAll('[role=status], [role=alert], :popover-open, table')]
  const state = new Set([...new URLSearchParams(location.search).getAll('step'), ...marks.map((mark) => mark.className || mark.localName)])
  const { scrollWidth, clientWidth } = document.documentElement
  return { screen: [route, ...state].join(', '), overflow: scrollWidth - clientWidth }
}

async function seriousFindings(page: Page) {
  // What the debugger evaluates is outside the content security policy, which stays on for the page.
  await page.evaluate(`${AXE};0`)
  return page.evaluate(async () => {
    const { violations } = await axe.run({ resultTypes: ['violations'], preload: false })
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical')
    return serious.map(({ id, nodes }) => `${id} at ${nodes.map((node) => node.target).join(' | ')}`)
  })
}

export async function openConsole(origin: string, { language, width, phone }: Device) {
  const context = await newContext({ baseURL: origin, locale: LOCALES[language], viewport: { width, height: 780 }, hasTouch: phone })
  const page = await context.newPage()
  const main = page.locator('main')
  const audited = new Set<string>()
  /** All that has gone wrong. Chromium reports a breach of the content security policy as a console error. */
  const faults: string[] = []
  context.on('console', (message) => message.type() === 'error' && faults.push(`console: ${message.text()} (${message.location().url})`))
  context.on('weberror', (thrown) => faults.push(`uncaught: ${thrown.error()}`))
  context.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(`another host: ${request.url()}`))

  const say = (english: string, ...values: string[]) => phrase(language, english, ...values)
  const link = (name: string, within = main) => within.getByRole('link', { name: say(name) })
  const button = (name: string, within = main) => within.getByRole('button', { name: say(name) })
  const field = (label: string) => main.getByLabel(say(label))
  const navigation = page.getByRole('navigation')

  async function inspect() {
    const { screen, overflow } = await page.evaluate(describeScreen)
    if (overflow > 0) faults.push(`${screen}: scrolls sideways by ${overflow} px`)
    if (audited.has(screen)) return
    audited.add(screen)
    for (const finding of await seriousFindings(page)) faults.push(`${screen}: axe: ${finding}`)
  }

  /** Does what leads to another page. */
  async function go(act: () => Promise<unknown>) {
    await Promise.all([page.waitForEvent('load'), act()])
    await inspect()
  }

  const click = (target: Locator) => go(() => target.click())
  const follow = (name: string, within?: Locator) => click(link(name, within))
  const press = (name: string, within?: Locator) => click(button(name, within))

  async function showMenu() {
    if (!phone) return
    await button('Menu', page.getByRole('banner')).tap()
    await inspect()
  }

  return {
    page, main, navigation, faults, say, link, button, field, inspect, go, click, follow, press, showMenu,

    async signIn(secret: string) {
      await context.clearCookies()
      await go(() => page.goto('/console'))
      await field('Key or token').fill(secret)
      await press('Sign in')
    },

    async menu(name: string) {
      await showMenu()
      await follow(name, navigation)
    },

    async search(text: string) {
      await page.getByRole('searchbox').fill(text)
      await press('Search', page.getByRole('search'))
    },

    /** Opens what has this text, such as a course's title, which is the same in both languages. */
    open: (name: string | RegExp) => click(main.getByRole('link', { name }).first()),

    async fill(values: Record<string, string>) {
      for (const [label, value] of Object.entries(values)) await field(label).fill(value)
    },

    upload: (csv: string) => field('File').setInputFiles({ name: 'export.csv', mimeType: 'text/csv', buffer: Buffer.from(csv) }),

    sees: (english: string, ...values: string[]) => main.getByText(say(english, ...values)).first().waitFor(),

    /** What a list of facts or figures has beside a label. */
    fact: (label: string) => main.getByRole('term').filter({ hasText: say(label) }).first().locator('+ dd').innerText(),

    /** Sends a form that is to be refused, and forgives the one error that Chromium logs for that. */
    async pressRefused(name: string, status: number) {
      await press(name)
      const logged = (fault: string) => fault.startsWith(`console: Failed to load resource: the server responded with a status of ${status} `) && fault.endsWith(`(${page.url()})`)
      await expect.poll(() => faults.filter(logged)).toHaveLength(1)
      faults.splice(faults.findIndex(logged), 1)
    },

    /** The refusal that a screen reader would say with a field. */
    refusalOf: (label: string) =>
      field(label).and(page.locator('[aria-invalid=true]')).evaluate((input) => document.getElementById(input.getAttribute('aria-describedby')!)!.querySelector('p')!.innerText),

    /** Starts a job, and waits for its page to show the end by itself. Now and then the worker ends it before the page is drawn. */
    async pressAndWatch(name: string) {
      // The page's own updates are held back, so that it does not change under axe.
      let release!: () => void
      const released = new Promise<void>((resolve) => (release = resolve))
      await page.route(/\/console\/(statements|imports)\/./, async (route) => {
        if (route.request().resourceType() === 'fetch') await released
        await route.continue()
      })
      await press(name)
      const loadedAt = await page.evaluate(() => performance.timeOrigin)
      release()
      await main.getByRole('progressbar').waitFor({ state: 'detached' })
      await page.unrouteAll({ behavior: 'wait' })
      expect(await page.evaluate(() => performance.timeOrigin), 'the page was loaded again').toBe(loadedAt)
      await inspect()
    },

    async download(name: string) {
      const [file] = await Promise.all([page.waitForEvent('download'), link(name).click()])
      return { name: file.suggestedFilename(), bytes: await readFile(await file.path()) }
    },
  }
}
