import type { Enrollment, Purchase } from '@sekali/client'
import { useCheckout, useHeldPresses, type UseCheckout } from '@sekali/client/react'
import { useEffect, useRef, useState } from 'react'
import { doubleClickIsOn } from '../panel.js'
import { Contents } from './Contents.js'
import { METHODS, Methods, type Method } from './Methods.js'
import { Pending } from './Pending.js'
import { fetchQuote, type Course, type Session } from './session.js'
import { useAccess } from './useAccess.js'
import { Voucher, type VoucherChoice } from './Voucher.js'

interface Form {
  method: Method
  voucher: VoucherChoice
}

interface Props {
  course: Course
  courses: Course[]
  session: Session
  balance: string
  /** Called when prices, seats, access or the balance may have changed. */
  onOrder(): void
}

const BLANK: Form = { method: METHODS[0], voucher: { code: '' } }

export function Checkout({ course, courses, session, balance, onOrder }: Props) {
  const [form, setForm] = useState(BLANK)
  const [switchingFrom, setSwitchingFrom] = useState<string>()
  const totalCents = form.voucher.totalCents ?? course.current_price_cents
  const checkout = useCheckout(course.id, totalCents)
  const { status, enrollment, nextAction, problem } = checkout
  const access = useAccess(session, course)
  const held = access[course.id]
  // A retry is of the renewal that was sent, whatever has become of the access since.
  const renews = status === 'interrupted' ? checkout.purchase?.renews : held?.access_until && held.enrollment_id
  const owned = status === 'idle' && course.repurchase === 'once' && held?.access && !held.access_until

  // After a reload, only the client knows what was being bought. An edit or a press makes the form the buyer's own.
  const saved = checkout.purchase ?? (status === 'paid' ? undefined : enrollment)
  if (saved && form === BLANK) setForm(formOf(saved))

  // A voucher's total is of the price that it was applied to.
  const [priceCents, setPriceCents] = useState(course.current_price_cents)
  if (priceCents !== course.current_price_cents) {
    setPriceCents(course.current_price_cents)
    if (form.voucher.code) setForm({ ...form, voucher: { code: form.voucher.code } })
  }

  const switching = status === 'pending' && switchingFrom === enrollment?.id
  const checking = status === 'sending' && !checkout.purchase
  const choosing = switching || (status !== 'pending' && status !== 'paid' && !owned)
  const notice = switching ? 'Your unpaid order is closed before the new one opens, so you pay only once.' : owned ? 'You already have this course.' : checkout.notice
  useHeldPresses(`${status} ${enrollment?.id} ${notice}`)

  // The pressed button often disappears, so the focus goes to the result, where a second Enter does nothing.
  const heading = useRef<HTMLHeadingElement>(null)
  const result = useRef<HTMLParagraphElement>(null)
  const pressed = useRef(false)
  useEffect(() => {
    if (!pressed.current || status === 'sending') return
    const target = switching ? heading.current : (result.current ?? heading.current)
    target?.focus({ preventScroll: true })
    target?.scrollIntoView({ block: 'nearest' })
  }, [status, switching, enrollment?.id, checkout.asked])

  const refusal = status === 'sending' ? undefined : problem?.request_id
  useEffect(() => {
    if (enrollment?.payment_status || refusal) onOrder()
  }, [enrollment?.id, enrollment?.payment_status, refusal, onOrder])

  const press = (action: () => unknown) => () => {
    pressed.current = true
    void action()
  }

  function edit(change: Partial<Form>) {
    pressed.current = false
    setForm((form) => ({ ...form, ...change }))
    if (status === 'declined' || status === 'refused') void checkout.reset()
  }

  function pay() {
    // The look-up may yet restore a voucher that the form does not show.
    if (checking) return
    // An empty code says "no voucher", where none at all would keep the one that the buyer had.
    const options = { payment_method: form.method.value, voucher_code: form.voucher.code.trim(), renews }
    const send = switching ? checkout.replace : checkout.buy
    setForm({ ...form })
    setSwitchingFrom(undefined)
    void send(options)
    if (doubleClickIsOn()) void send(options)
  }

  function payAnotherWay() {
    if (enrollment) setForm({ ...formOf(enrollment), method: BLANK.method })
    setSwitchingFrom(enrollment?.id)
  }

  function buyAgain() {
    setForm(BLANK)
    return checkout.reset()
  }

  const tone = switching ? 'notice' : owned ? 'success' : toneOf(checkout)
  const payLabel = totalCents === 0 ? 'Enroll for free' : `Pay ${checkout.amountDisplay}${renews ? ' to renew' : ''}`
  return (
    <section className="card" data-status={status}>
      <div className="heading">
        <h1 ref={heading} tabIndex={-1}>{course.title}</h1>
        <p className="price">{choosing ? checkout.amountDisplay : enrollment?.amount_display}</p>
      </div>
      <Contents course={course} courses={courses} access={access} />

      {choosing && course.current_price_cents > 0 && (
        <fieldset disabled={status === 'sending'}>
          <Methods value={form.method} balance={balance} onChange={(method) => edit({ method })} />
          <Voucher value={form.voucher} priceCents={course.current_price_cents} onChange={(voucher) => edit({ voucher })} quote={(code) => fetchQuote(session, course.id, code)} />
        </fieldset>
      )}
      {notice && <p ref={result} tabIndex={-1} className={tone} role={tone === 'error' ? 'alert' : 'status'} data-testid="notice">{notice}</p>}

      {choosing && (
        <div className="actions">
          {/* The button stays enabled, and so keeps the focus: a second press joins the first. */}
          <button type="button" onClick={press(pay)}>{checking ? 'Checking…' : status === 'sending' ? 'Paying…' : payLabel}</button>
          {switching && <button type="button" className="secondary" onClick={press(() => setSwitchingFrom(undefined))}>Back to my order</button>}
          {status === 'refused' && problem?.enrollment_id && <button type="button" className="secondary" onClick={press(checkout.adopt)}>Open my order</button>}
        </div>
      )}
      {!choosing && nextAction && <Pending key={enrollment?.id} action={nextAction} onSwitch={press(payAnotherWay)} onCancel={press(checkout.cancel)} />}
      {status === 'paid' && (renews || course.repurchase === 'allowed' || !enrollment?.access) && (
        <div className="actions">
          <button type="button" className="secondary" onClick={press(buyAgain)}>{renews ? 'Renew' : 'Buy again'}</button>
        </div>
      )}

      <p className="key muted" hidden={owned}>Idempotency key: {checkout.key ? <code data-testid="key">{checkout.key}</code> : 'made when you pay'}</p>
    </section>
  )
}

function formOf({ payment_method, voucher_code, amount_cents }: Purchase | Enrollment): Form {
  return {
    method: METHODS.find(({ value }) => value.type === payment_method?.type) ?? BLANK.method,
    voucher: voucher_code ? { code: voucher_code, totalCents: amount_cents } : BLANK.voucher,
  }
}

function toneOf({ status, enrollment, asked, problem, error }: UseCheckout): 'success' | 'error' | 'notice' {
  if (status === 'paid') return 'success'
  if (status === 'declined') return enrollment?.payment_status === 'cancelled' && !problem ? 'notice' : 'error'
  return status === 'refused' || (asked && (problem || error)) ? 'error' : 'notice'
}
