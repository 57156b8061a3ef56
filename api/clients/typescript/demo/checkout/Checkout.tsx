import { useCheckout } from '@sekali/client/react'
import { useState, type SubmitEvent } from 'react'
import { doubleClickIsOn } from '../panel.js'
import { Pending } from './Pending.js'
import { fetchQuote, type Course, type Session } from './session.js'
import { Voucher, type VoucherChoice } from './Voucher.js'

const METHODS = [
  { label: 'A card that pays', value: { type: 'card', token: 'tok_visa' } },
  { label: 'A card that is declined', value: { type: 'card', token: 'tok_declined' } },
  { label: 'QRIS', value: { type: 'qris' } },
] as const

export function Checkout({ course, session }: { course: Course; session: Session }) {
  const [method, setMethod] = useState<(typeof METHODS)[number]>(METHODS[0])
  const [voucher, setVoucher] = useState<VoucherChoice>({ code: '' })
  const checkout = useCheckout(course.id, voucher.quote?.amount_cents ?? course.price_cents)
  const { status, enrollment, problem } = checkout
  const ordered = status === 'pending' || status === 'paid'
  // After a reload, only the enrollment knows how it is being paid.
  const shownMethod = ordered ? METHODS.find((each) => each.value.type === enrollment?.payment_method.type) : method
  const key = checkout.key ?? enrollment?.idempotency_key

  function submit(event: SubmitEvent) {
    event.preventDefault()
    const options = { payment_method: method.value, voucher_code: voucher.code.trim() || undefined }
    void checkout.buy(options)
    if (doubleClickIsOn()) void checkout.buy(options)
  }

  return (
    <form className="card" data-status={status} onSubmit={submit}>
      <div className="heading">
        <h1>{course.title}</h1>
        <p className="price">{ordered && enrollment ? enrollment.amount_display : checkout.amountDisplay}</p>
      </div>
      <p className="muted">Turn on a fault, then pay. A second press joins the first, and a retry repeats its key, so you are charged once.</p>

      <fieldset disabled={ordered || status === 'sending'}>
        <legend>Pay with</legend>
        {METHODS.map((each) => (
          <label key={each.label} className="choice">
            <input type="radio" name="method" checked={each === shownMethod} onChange={() => setMethod(each)} />
            {each.label}
          </label>
        ))}
      </fieldset>

      {status === 'declined' && <p className="error" role="alert">{problem?.detail ?? 'The payment ended unpaid.'} The next try has a new key.</p>}
      {status === 'refused' && (
        <p className="error" role="alert">
          {problem?.code === 'price_mismatch' && voucher.code ? 'Apply the voucher to see the new price, then pay.' : problem?.detail}
        </p>
      )}
      {status === 'interrupted' && <p className="notice" role="status">The outcome is not known. Paying again is safe: the key is the same.</p>}
      {status === 'pending' && <Pending qrString={checkout.nextAction?.qr_string} onCancel={() => void checkout.cancel()} />}
      {status === 'paid' && (
        <>
          <p className="success" role="status"><strong>Paid.</strong> You are enrolled in {course.title}.</p>
          <div className="actions">
            <button type="button" className="secondary" onClick={() => void checkout.reset()}>Buy again</button>
          </div>
        </>
      )}
      {!ordered && (
        <>
          <fieldset disabled={status === 'sending'}>
            <Voucher value={voucher} onChange={setVoucher} quote={(code) => fetchQuote(session, course.id, code)} />
          </fieldset>
          <div className="actions">
            {/* The button stays enabled, to show that a second press is harmless. */}
            <button>{status === 'sending' ? 'Paying…' : `Pay ${checkout.amountDisplay}`}</button>
          </div>
        </>
      )}

      <p className="key muted">Idempotency key: {key ? <code data-testid="key">{key}</code> : 'made when you pay'}</p>
    </form>
  )
}
