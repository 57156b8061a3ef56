import { execFile } from 'node:child_process'
import { mkdtemp, readdir, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { baseUrl } from './harness.js'

const STEP_MS = 120_000
const packageDir = fileURLToPath(new URL('..', import.meta.url))

// It never calls close(), so the test also fails if the client keeps Node alive.
const consumer = (session: object) => `
import { formatAmount, Sekali, type CheckoutState } from '@sekali/client'

const session = ${JSON.stringify(session)}
const items = new Map<string, string>()
const sekali = new Sekali({
  baseUrl: ${JSON.stringify(baseUrl())},
  userId: session.user_id,
  token: () => session.token,
  storage: { getItem: (k) => items.get(k) ?? null, setItem: (k, v) => items.set(k, v), removeItem: (k) => items.delete(k) },
})
const state: CheckoutState = await sekali.checkout('go-basics').buy({
  amount_cents: 25000000,
  payment_method: { type: 'card', token: 'tok_visa' },
})
// @ts-expect-error The types come from the OpenAPI document, which has no such field.
void state.enrollment?.price
console.log(state.status, formatAmount(state.enrollment?.amount_cents ?? 0))
`

async function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, timeout: STEP_MS }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`)
  })
  return stdout
}

test('the tarball installs into an empty project, type-checks and enrolls', { timeout: 4 * STEP_MS }, async () => {
  const project = await mkdtemp(join(tmpdir(), 'sekali-pack-'))
  onTestFinished(() => rm(project, { recursive: true, force: true }))
  await run(packageDir, 'npm', 'pack', '--pack-destination', project)
  const [tarball] = await readdir(project)
  await writeFile(join(project, 'package.json'), '{"private": true, "type": "module"}')
  await run(project, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', `./${tarball}`)

  const session = await fetch(`${baseUrl()}/demo/session`)
  const cookie = session.headers.getSetCookie().map((line) => line.split(';')[0]).join('; ')
  await writeFile(join(project, 'main.ts'), consumer(await session.json()))
  await run(project, join(packageDir, 'node_modules/.bin/tsc'), '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts')

  expect(await run(project, process.execPath, 'main.js')).toBe('paid Rp250.000\n')
  const state = await fetch(`${baseUrl()}/demo/state`, { headers: { cookie } })
  expect(await state.json()).toMatchObject({ charges: 1 })
})
