import type { NextAction } from '@sekali/client'
import { useState } from 'react'

const TIMEOUT_MS = 10_000

/** An order that waits for the buyer to scan a code or to send money. */
export function Pending({ action, onSwitch, onCancel }: { action: NextAction; onSwitch(): void; onCancel(): void }) {
  const [failed, setFailed] = useState(false)

  async function payAsBuyer() {
    setFailed(false)
    const response = await fetch('/demo/pay', { method: 'POST', signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => undefined)
    setFailed(!response?.ok)
  }

  return (
    <>
      {action.qr_string ? (
        <p className="instruction">A shop draws this as a QRIS code: <code data-testid="qr">{action.qr_string}</code></p>
      ) : (
        <p className="instruction">Send it to this {action.bank?.toUpperCase()} virtual account: <code data-testid="va">{action.account_number}</code></p>
      )}
      <div className="actions">
        <button type="button" onClick={payAsBuyer}>Pay as the buyer</button>
        <button type="button" className="secondary" onClick={onSwitch}>Pay another way</button>
        <button type="button" className="secondary" onClick={onCancel}>Cancel</button>
      </div>
      {failed && <p className="error" role="alert">The simulated buyer could not pay. Check your connection and try again.</p>}
    </>
  )
}
