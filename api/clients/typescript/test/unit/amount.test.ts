import { expect, test } from 'vitest'
import { formatAmount } from '../../src/index.js'

test.each<[Parameters<typeof formatAmount>, string]>([
  [[25000000], 'Rp250.000'],
  [[-5000000, 'idr'], '-Rp50.000'],
  [[150], 'Rp1,50'],
  [[25000000, 'IDR', 'en'], 'IDR 250,000'],
  [[1999, 'USD'], '$19.99'],
  [[500, 'JPY'], '¥500'],
  [[1500, 'IQD'], 'IQD 1.500'],
  [[150000, 'MMK'], 'MMK 1,500.00'],
])('%j reads %s', (args, want) => {
  expect(formatAmount(...args).replace('\u00a0', ' ')).toBe(want)
})

test('a fraction of a minor unit is refused', () => {
  expect(() => formatAmount(19.99, 'USD')).toThrow(RangeError)
})
