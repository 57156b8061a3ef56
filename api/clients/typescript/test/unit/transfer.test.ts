// @vitest-environment happy-dom
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { createApp, reactive } from 'vue'
import { useIdempotentSubmit, type IdempotentSubmitOptions } from '../../src/vue.js'
import { json, lost, memory, problem, settle, tab } from './fakes.js'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

describe('sekali.transfer', () => {
  const request = { recipient_account: '1', amount_cents: 100 }
  const invalid = problem(422, 'validation_failed', 'same_key')

  test('is shown after a reload until it is answered', async () => {
    const first = tab([lost])
    await settle(first.sekali.transfer('rent', request))
    const { sekali, keys } = tab([invalid, json(201, { id: 't1' })], { storage: first.storage })
    await sekali.transfer('rent', { ...request, amount_cents: 0 })
    expect(await sekali.unansweredTransfer('rent')).toEqual(request)
    expect(await sekali.transfer('rent', request)).toMatchObject({ status: 'paid' })
    expect(keys()).toEqual(first.keys())
    expect(first.storage.items.size).toBe(0)
  })

  test('is not shown once it is refused', async () => {
    const { sekali } = tab([invalid])
    await sekali.transfer('rent', request)
    expect(await sekali.unansweredTransfer('rent')).toBeUndefined()
  })
})

describe('useIdempotentSubmit', () => {
  /** Mounts a form whose every post ends in Inertia's forced reload. */
  async function mount(values: Record<string, unknown>, options: Partial<IdempotentSubmitOptions>) {
    const post = vi.fn((_: string, visit: object) => {
      const { onCancelToken, onFinish } = visit as Record<string, (value: object) => void>
      onCancelToken!({ cancel() {} })
      onFinish!({ completed: true })
    })
    const fields = reactive(values)
    const form = Object.assign(fields, { post, reset() {}, clearErrors() {} })
    const names = Object.keys(values).filter((name) => typeof values[name] !== 'function')
    const data = () => Object.fromEntries(names.map((name) => [name, fields[name]]))
    let submitter!: ReturnType<typeof useIdempotentSubmit>
    const app = createApp({
      setup() {
        submitter = useIdempotentSubmit(Object.assign(form, { data }), { userId: 'learner', name: 'form', ...options })
        return () => null
      },
    })
    app.mount(document.createElement('div'))
    onTestFinished(() => app.unmount())
    await vi.runAllTimersAsync()
    return { submitter, data, post }
  }

  test('saves no secret, and does not resume by itself without it', async () => {
    const storage = memory()
    const typed = { shipping: 'Bandung', walletPin: 'hush', payer: { card_number: 'hush' }, nik: 'hush', scan: new Blob(['hush']) }
    await (await mount(typed, { storage, omit: ['nik'] })).submitter.submit('/send')
    expect([...storage.items.values()].join()).not.toContain('hush')
    const { submitter, data, post } = await mount({ shipping: '', walletPin: '', scan: null }, { storage })
    expect(data()).toEqual({ shipping: 'Bandung', walletPin: '', scan: null })
    expect(submitter.status).toBe('unknown')
    expect(post).not.toHaveBeenCalled()
  })

  test.each([[59_000, 1], [61_000, 0]])('%d ms after a forced reload, it posts %d times by itself', async (ms, posts) => {
    const storage = memory()
    await (await mount({ to: '1' }, { storage })).submitter.submit('/send')
    vi.advanceTimersByTime(ms)
    expect((await mount({ to: '' }, { storage })).post).toHaveBeenCalledTimes(posts)
  })

  test('gives up on headers that never come, and says that nothing was sent', async () => {
    const { submitter, post } = await mount({ to: '1' }, { storage: memory(), headers: () => new Promise(() => {}) })
    await settle(expect(submitter.submit('/send')).rejects.toThrow('in time').then(() => {}))
    expect(submitter).toMatchObject({ status: 'refused', notice: expect.stringContaining('Nothing was sent') })
    expect(post).not.toHaveBeenCalled()
  })
})
