// Drives headless Chromium against the demo server that setup.ts started.
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { chromium, type Browser, type BrowserContextOptions } from 'playwright-core'
import { afterAll, expect, inject, onTestFinished } from 'vitest'

export interface Switches {
  lose_reply: boolean
  slow_gateway: boolean
}

export interface DemoState extends Switches {
  requests: number
  keys: number
  charges: number
  transfers: number
}

const NAMES = ['chromium', 'chromium-browser', 'google-chrome']
// Each test's window would start renderers for an address bar that nobody sees, and a spare one.
const UNSEEN = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'WebUIOmniboxFullPopup', 'SpareRendererForSitePerProcess']
// A new frame for each page of the same site makes a navigation cost a third more.
const COSTLY = ['RenderDocument']
// Chromium reads only the last --disable-features, so the part of Playwright's list that applies here is repeated.
const PLAYWRIGHT = [
  'AimEnabled', 'AvoidCorsURLLoaderRestartOnRedirect', 'AvoidUnnecessaryBeforeUnloadCheckSync', 'DestroyProfileOnBrowserClose',
  'HttpsFirstBalancedModeAutoEnable', 'HttpsUpgrades', 'LensOverlay', 'MediaRouter', 'NetworkTimeServiceQuerying',
  'OptimizationHints', 'PaintHolding', 'PreconnectToSearch',
]
const FLAGS = [
  '--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic', '--no-first-run',
  '--disable-gpu', `--disable-features=${[...UNSEEN, ...COSTLY, ...PLAYWRIGHT].join(',')}`,
]

let browser: Promise<Browser> | undefined
afterAll(async () => (await browser)?.close())

function findChromium(): string {
  const dirs = (process.env.PATH ?? '').split(delimiter)
  const found = process.env.SEKALI_DEV_CHROMIUM || NAMES.flatMap((name) => dirs.map((dir) => join(dir, name))).find(existsSync)
  if (!found) throw new Error('Chromium is not on PATH. Install it, or name it in SEKALI_DEV_CHROMIUM.')
  return found
}

export function baseUrl(): string {
  return inject('baseUrl')
}

export async function newContext(options: BrowserContextOptions) {
  browser ??= chromium.launch({ executablePath: findChromium(), args: FLAGS })
  return (await browser).newContext(options)
}

/** Opens a page as a new learner. The test fails if any of that learner's tabs throws an uncaught error. */
export async function visit(path: string, device: BrowserContextOptions = {}) {
  const context = await newContext({ ...device, baseURL: baseUrl() })
  const uncaught: string[] = []
  context.on('weberror', (thrown) => uncaught.push(String(thrown.error())))
  onTestFinished(async () => {
    await context.close()
    expect(uncaught).toEqual([])
  })
  const page = await context.newPage()
  await page.goto(path)

  async function state(): Promise<DemoState> {
    return (await context.request.get('/demo/state', { failOnStatusCode: true })).json()
  }

  /** Turns the named switches on and the others off. */
  async function setSwitches(switches: Partial<Switches>) {
    const data = { lose_reply: false, slow_gateway: false, ...switches }
    await context.request.put('/demo/switches', { data, failOnStatusCode: true })
  }

  return { context, page, state, setSwitches }
}
