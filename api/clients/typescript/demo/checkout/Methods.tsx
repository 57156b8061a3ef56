import type { PaymentMethod } from '@sekali/client'

export interface Method {
  label: string
  value: PaymentMethod
}

export const METHODS: [Method, ...Method[]] = [
  { label: 'A card that pays', value: { type: 'card', token: 'tok_visa' } },
  { label: 'A card that is declined', value: { type: 'card', token: 'tok_declined' } },
  { label: 'QRIS', value: { type: 'qris' } },
  { label: 'BCA virtual account', value: { type: 'virtual_account', bank: 'bca' } },
  { label: 'My balance', value: { type: 'balance' } },
]

export function Methods({ value, balance, onChange }: { value: Method; balance: string; onChange(value: Method): void }) {
  return (
    <fieldset className="options">
      <legend>Pay with</legend>
      {METHODS.map((each) => (
        <label key={each.label} className="choice">
          <input type="radio" name="method" checked={each === value} onChange={() => onChange(each)} />
          {each.label}
          {each.value.type === 'balance' && <small>{balance}</small>}
        </label>
      ))}
    </fieldset>
  )
}
