import { formatAmount } from '@sekali/client'
import { useRef, useState, type SubmitEvent } from 'react'

export interface VoucherChoice {
  code: string
  /** The total with the voucher, once it has been applied. */
  totalCents?: number
}

interface Props {
  value: VoucherChoice
  priceCents: number
  onChange(value: VoucherChoice): void
  quote(code: string): Promise<{ amount_cents: number }>
}

/** A form of its own, so that Enter and a phone's Go key apply the voucher and cannot pay. */
export function Voucher({ value, priceCents, onChange, quote }: Props) {
  const [error, setError] = useState('')
  const input = useRef<HTMLInputElement>(null)

  async function apply(event: SubmitEvent) {
    event.preventDefault()
    const { code } = value
    const outcome = code.trim() ? await quote(code).catch((error: Error) => error) : new Error('Type a voucher code first.')
    // An answer about a code that has been edited since, or is being paid with, would show the wrong price.
    if (input.current?.value !== code || input.current.matches(':disabled')) return
    setError(outcome instanceof Error ? outcome.message : '')
    if (!(outcome instanceof Error)) onChange({ code, totalCents: outcome.amount_cents })
  }

  function edit(code: string) {
    setError('')
    onChange({ code })
  }

  return (
    <form className="field" onSubmit={apply}>
      <label htmlFor="voucher">Voucher <small>optional; try HEMAT50</small></label>
      <div className="inline">
        <input id="voucher" ref={input} autoComplete="off" maxLength={64} value={value.code} onChange={(event) => edit(event.target.value)} />
        <button className="secondary">Apply</button>
      </div>
      {error && <span className="error" role="alert">{error}</span>}
      {value.totalCents !== undefined && <small role="status">{formatAmount(priceCents - value.totalCents)} off.</small>}
    </form>
  )
}
