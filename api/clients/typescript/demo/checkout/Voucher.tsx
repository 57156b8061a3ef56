import { formatAmount } from '@sekali/client'
import { useRef, useState } from 'react'
import type { Quote } from './session.js'

export interface VoucherChoice {
  code: string
  quote?: Quote
}

interface Props {
  value: VoucherChoice
  onChange(value: VoucherChoice): void
  quote(code: string): Promise<Quote>
}

export function Voucher({ value, onChange, quote }: Props) {
  const [error, setError] = useState('')
  const input = useRef<HTMLInputElement>(null)

  async function apply() {
    const { code } = value
    const outcome = await quote(code).catch((error: Error) => error)
    // An answer about a code that has been edited since would show the wrong price.
    if (input.current?.value !== code) return
    setError(outcome instanceof Error ? outcome.message : '')
    if (!(outcome instanceof Error)) onChange({ code, quote: outcome })
  }

  function edit(code: string) {
    setError('')
    onChange({ code })
  }

  return (
    <div className="field">
      <label htmlFor="voucher">Voucher <small>optional; try HEMAT50</small></label>
      <div className="inline">
        <input id="voucher" ref={input} autoComplete="off" value={value.code} onChange={(event) => edit(event.target.value)} />
        <button type="button" className="secondary" disabled={!value.code.trim()} onClick={apply}>Apply</button>
      </div>
      {error && <span className="error" role="alert">{error}</span>}
      {value.quote && <small>{formatAmount(value.quote.discount_cents)} off.</small>}
    </div>
  )
}
