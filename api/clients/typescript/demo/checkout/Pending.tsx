import { useState } from 'react'

const TIMEOUT_MS = 10_000

/** A payment that waits for the buyer to scan a code, or for the gateway when there is none. */
export function Pending({ qrString, onCancel }: { qrString?: string; onCancel(): void }) {
  const [failed, setFailed] = useState(false)

  async function payAsBuyer() {
    const response = await fetch('/demo/pay', { method: 'POST', signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => undefined)
    setFailed(!response?.ok)
  }

  if (!qrString) return <p className="notice" role="status">Waiting for the gateway. It is safe to reload.</p>
  return (
    <>
      <p className="notice" role="status">
        Waiting for the buyer. A shop draws this as a QRIS code:
        <br />
        <code data-testid="qr">{qrString}</code>
      </p>
      {failed && <p className="error" role="alert">The simulated buyer could not pay.</p>}
      <div className="actions">
        <button type="button" onClick={payAsBuyer}>Pay as the buyer</button>
        <button type="button" className="secondary" onClick={onCancel}>Cancel</button>
      </div>
    </>
  )
}
