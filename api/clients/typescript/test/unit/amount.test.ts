import { expect, test } from 'vitest'
import { AmountError, formatAmount, parseAmount } from '../../src/index.js'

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

test.each([
  'Rp50.000', 'Rp 50.000', '50.000,00', '50.000,-', '50000', '50.000', 'Rp. 50.000,-', 'rp50.000.-', 'IDR 50.000', '50.000 rupiah',
  '50 000', '50,000.00', '50000.00', '50rb', '50 ribu', 'Rp50K', '0,05jt', ' \u202aRp\u00a050.000\u202c\n', '５００００',
])('%j is Rp50.000', (text) => {
  expect(parseAmount(text)).toBe(5000000)
})

test.each<[Parameters<typeof parseAmount>, number]>([
  [['0'], 0],
  [['1,5jt'], 150000000],
  [['1.5 juta'], 150000000],
  [['1,500,000'], 150000000],
  [['$19.99', 'usd'], 1999],
  [['1,500', 'USD'], 150000],
  [['1.500,5 €', 'EUR', 'de'], 150050],
])('%j is %d minor units', (args, want) => {
  expect(parseAmount(...args)).toBe(want)
})

test.each<[AmountError['code'], string[], string?]>([
  ['empty', ['', '  ', 'Rp']],
  ['negative', ['-50.000', '-Rp50.000', 'Rp-50.000']],
  ['ambiguous', ['50,000', '50,000,-', '50.00', '50.5', '1.500jt', '1,500rb']],
  ['ambiguous', ['1.500', '19,99'], 'USD'],
  ['unreadable', ['5.0000', '50.000.00', '5000.000', '0.500', '50.', '5 0', '1e5', '0x10', '$50', 'lima', 'rb', '50.000 60.000', '1'.repeat(101)]],
  ['unreadable', ['Rp50', '50k'], 'USD'],
  ['too_large', ['90.071.992.547.410', '9'.repeat(100)]],
])('%s: %j', (code, texts, currency) => {
  for (const text of texts) expect(() => parseAmount(text, currency), text).toThrow(expect.objectContaining({ code }))
})

test('a refusal shows how to write an amount', () => {
  expect(() => parseAmount('50,000')).toThrow(AmountError)
  expect(() => parseAmount('50,000')).toThrow('Write it like Rp50.000.')
})

test.each<[string, string?]>([['IDR'], ['IDR', 'en'], ['USD'], ['USD', 'id'], ['JPY'], ['JPY', 'ja'], ['KWD'], ['EUR', 'fr']])(
  'what is formatted in %s and %s is read back',
  (currency, locale) => {
    for (const cents of [0, 1, 150, 1999, 100000, 25000000, 123456789012]) {
      expect(parseAmount(formatAmount(cents, currency, locale), currency, locale)).toBe(cents)
    }
  },
)
