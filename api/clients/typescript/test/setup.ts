// Builds the demo pages and sekali-dev, and runs one demo server for all the tests that need it.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import type { TestProject } from 'vitest/node'

declare module 'vitest' {
  interface ProvidedContext {
    baseUrl: string
    built: { program: string; assets: string }
  }
}

const BUILD_MS = 600_000
const START_MS = 180_000
const STOP_MS = 30_000
const LOG_TAIL = 4000

const packageDir = fileURLToPath(new URL('..', import.meta.url))
const repository = join(packageDir, '../../..')
const run = promisify(execFile)

export default async function setup(project: TestProject) {
  const dir = await mkdtemp(join(tmpdir(), 'sekali-demo-'))
  const remove = () => rm(dir, { recursive: true, force: true })
  const assets = join(dir, 'assets')
  const program = join(dir, 'sekali-dev')
  try {
    // Vitest sets NODE_ENV to "test", but the pages must be the ones that `make demo` builds.
    const env = { ...process.env, NODE_ENV: 'production' }
    await Promise.all([
      run('npm', ['run', 'build:demo', '--', '--outDir', assets], { cwd: packageDir, env, timeout: BUILD_MS }),
      run('go', ['build', '-o', program, './cmd/sekali-dev'], { cwd: repository, timeout: BUILD_MS }),
    ])
    project.provide('built', { program, assets })
    const server = await serve(program, ['demo', '--assets', assets])
    project.provide('baseUrl', server.url)
    return () => server.stop().finally(remove)
  } catch (error) {
    await remove()
    throw error
  }
}

/** Starts sekali-dev, and gives its address and what it has printed. */
export async function serve(program: string, args: string[]) {
  const child = spawn(program, args, {
    cwd: repository,
    env: { ...process.env, SEKALI_LISTEN: '127.0.0.1:0' },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const exited = once(child, 'exit')
  let log = ''
  child.stderr.on('data', (chunk) => (log = (log + chunk).slice(-LOG_TAIL)))

  async function stop() {
    child.kill('SIGTERM')
    const timer = setTimeout(() => child.kill('SIGKILL'), STOP_MS)
    await exited.finally(() => clearTimeout(timer))
  }

  let printed = ''
  for await (const line of createInterface({ input: child.stdout, signal: AbortSignal.timeout(START_MS) })) {
    printed += `${line}\n`
    if (!line.includes('Ctrl-C')) continue
    // An unread pipe would fill up and block the server.
    setImmediate(() => child.stdout.resume())
    return { url: /http:\S+/.exec(printed)![0], printed, stop }
  }
  await stop()
  throw new Error(`sekali-dev did not start:\n${log}`)
}
