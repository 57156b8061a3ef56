import 'fake-indexeddb/auto'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { Keys } from '../../src/keys.js'
import { memory } from './fakes.js'

afterEach(() => void vi.unstubAllGlobals())

describe.each([
  ['IndexedDB', undefined],
  ['given storage', memory()],
])('in %s', (_, storage) => {
  test('racing takers get one key', async () => {
    const keys = await Promise.all([1, 2, 3].map(() => new Keys('a', storage).take('race')))
    expect(new Set(keys).size).toBe(1)
  })

  test('users share no key', async () => {
    await new Keys('a:b', storage).take('c')
    expect(await new Keys('a', storage).peek('b:c')).toBeUndefined()
    expect(await new Keys('b', storage).peek('c')).toBeUndefined()
  })

  test('dropping an old key leaves its successor', async () => {
    const keys = new Keys('a', storage)
    const old = await keys.take('drop')
    await keys.drop('drop', old)
    const next = await keys.take('drop')
    await keys.drop('drop', old)
    expect(next).not.toBe(old)
    expect(await keys.peek('drop')).toBe(next)
  })
})

test.each([undefined, { getRandomValues: crypto.getRandomValues.bind(crypto) }])('a key is a UUID without randomUUID', async (lesser) => {
  vi.stubGlobal('crypto', lesser)
  expect(await new Keys('a', memory()).take('x')).toMatch(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/)
})

test('a user is required', () => {
  expect(() => new Keys('')).toThrow(/userId/)
})
