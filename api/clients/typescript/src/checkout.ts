import { Drafts, isOtherRenewal, keepingTerms, withoutToken, type Draft } from './drafts.js'
import { IDLE, Intent } from './intent.js'
import type { Keys } from './keys.js'
import type { Reply, Transport } from './transport.js'
import type { CheckoutState, Enrollment, Purchase } from './types.js'
import { ENROLLMENTS, onReturn, readOrder, Watch } from './watch.js'

/** How the checkout came to an order. */
interface Arrival extends Pick<CheckoutState, 'asked' | 'problem' | 'error' | 'purchase' | 'earlier'> {
  /** The order was made under another key, so ours is unspent. */
  borrowed?: boolean
  lastSeen?: Enrollment
}

/** One call's request, with what was known of its key before. */
interface Sent {
  key: string
  purchase: Purchase
  unanswered?: Purchase
  /** Whether a replay can only be of an earlier call, or may well be. */
  afterAnother: boolean
  old?: Enrollment
}

const same = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b)

/**
 * One user's purchase of one course. A paid key stays saved until `reset` or a
 * renewal, so that a tab that missed the news gets a replay and not a second charge.
 */
export class Checkout extends Intent<CheckoutState> {
  private readonly drafts: Drafts
  private resuming?: Promise<CheckoutState>
  /** Whether the latest run met an open payment, or another purchase in doubt. That outcome then answers a renewal too. */
  private awaited = false
  private watch?: Watch
  private stopListening?: () => void

  constructor(
    transport: Transport,
    keys: Keys,
    private readonly courseId: string,
  ) {
    super(transport, keys, `checkout:${courseId}`)
    this.drafts = new Drafts(keys, this.name)
  }

  /** Buys the course, and resolves when the payment has ended or is interrupted. It never rejects. */
  async buy(purchase: Purchase): Promise<CheckoutState> {
    const paidOtherwise = ({ status, enrollment }: CheckoutState) => status === 'paid' && isOtherRenewal(purchase, enrollment)
    // A retry may name the very enrollment that its lost first try made, and must not renew that too.
    const bygone = (state: CheckoutState) => paidOtherwise(state) && !this.awaited
    if (this.resuming) {
      // A click during the look-up still counts, unless the look-up finds a payment.
      const before = this.state
      const found = await this.resuming
      if ((found.enrollment || found.status === 'declined') && found !== before && !bygone(found)) return found
    }
    if (paidOtherwise(this.state)) void this.reset()
    return this.run(async () => {
      const state = await this.send(purchase)
      if (!bygone(state)) return state
      // The saved key had bought an earlier term, which this page had not looked up.
      await this.dismiss(state.key)
      return this.send(purchase)
    })
  }

  /** Pays another way: Sekali closes the unpaid order, and only then opens this one. With no such order, it is `buy`. */
  replace(purchase: Purchase): Promise<CheckoutState> {
    const { key, enrollment } = this.state
    if (!key || enrollment?.payment_status !== 'pending') return this.buy(purchase)
    const work = () => this.send(keepingTerms(purchase, enrollment), { key, enrollment })
    if (this.watch) {
      this.watch.stop(work)
      this.set({ status: 'sending', key, purchase: withoutToken(purchase) })
    }
    return this.run(work)
  }

  /** Follows the order that a refusal names, so that the buyer can see, pay, cancel or replace it. */
  adopt(): Promise<CheckoutState> {
    const before = this.state
    const { status, key, problem } = before
    const order = problem?.enrollment_id
    if (status !== 'refused' || !key || !problem || !order) return this.running ?? Promise.resolve(before)
    return this.run(async () => {
      this.set({ status: 'sending', key })
      const reply = await readOrder(this.transport, order)
      if (!reply.data) return { ...before, error: reply.error ?? reply.problem }
      if (reply.data.course_id !== this.courseId) return { ...before, problem: { ...problem, enrollment_id: undefined } }
      try {
        await this.drafts.save(key, { ...(await this.drafts.load(key)), order })
      } catch (error) {
        return { ...before, error }
      }
      return this.follow(key, reply, { borrowed: true, problem })
    })
  }

  /** Finds what became of a saved key, and follows it to its end. It never buys. */
  resume(): Promise<CheckoutState> {
    if (this.running || this.state.status === 'paid') return this.running ?? Promise.resolve(this.state)
    return (this.resuming = this.run(() => this.lookUp().finally(() => (this.resuming = undefined))))
  }

  /** Asks to end a pending payment. It stays `pending` until the provider agrees, and may still end `paid`. */
  async cancel(): Promise<CheckoutState> {
    const { enrollment } = this.state
    if (enrollment?.payment_status !== 'pending') return this.state
    const waiting = () => this.state.enrollment?.id === enrollment.id && this.state.enrollment.payment_status === 'pending'
    const report = ({ problem, error }: Reply<unknown>) => waiting() && this.set({ ...this.state, asked: 'cancel', problem, error })
    report({})
    const path = `${ENROLLMENTS}/${encodeURIComponent(enrollment.id)}/cancel`
    const reply = await this.transport.send<Enrollment>({ method: 'POST', path, expect: 'payment_status', onRetry: report })
    const answered = reply.data || reply.problem?.code === 'not_cancellable'
    report(answered ? {} : reply)
    if (!answered || !waiting()) return this.state
    this.watch?.hurry()
    const outcome = this.resume()
    return reply.data?.payment_status === 'pending' ? this.state : outcome
  }

  override close(): void {
    super.close()
    this.stopListening?.()
  }

  protected override listen(): void {
    super.listen()
    this.stopListening ??= onReturn(() => (this.state.status === 'interrupted' ? void this.resume() : this.watch?.hurry()))
  }

  protected override hear(state: CheckoutState): void {
    super.hear(state)
    if (this.running) this.watch?.hurry()
    else if (state.status === 'pending') void this.resume()
    else if (state.status === 'declined' && state.key === this.unresolvedKey()) this.set(state)
  }

  protected override async drop(key: string): Promise<void> {
    await super.drop(key)
    await this.drafts.settle(key)
  }

  /** Saves the key and the purchase, and only then posts it. */
  private async send(request: Purchase, old?: { key: string; enrollment: Enrollment }): Promise<CheckoutState> {
    const before = this.state
    const interrupted = before.status === 'interrupted'
    let key = old?.key ?? this.unresolvedKey()
    let purchase: Purchase, unanswered: Purchase | undefined, body: string
    try {
      this.set({ status: 'sending', key, purchase: withoutToken(request) })
      key = old ? await this.drafts.keyToReplace(old.key, old.enrollment.id) : (key ?? (await this.keys.take(this.name)))
      const draft = await this.drafts.load(key)
      unanswered = draft?.unanswered ?? (interrupted ? before.purchase : undefined)
      this.awaited = unanswered ? unanswered.renews !== request.renews : interrupted || !!old
      const order = old?.enrollment.id ?? request.replaces ?? (draft ? draft.order : unanswered?.replaces)
      // After a refusal, which may have been the voucher's, the buyer's own words stand.
      const whole = { ...keepingTerms(request, before.status === 'refused' ? undefined : unanswered), replaces: order }
      body = JSON.stringify({ ...whole, course_id: this.courseId })
      purchase = withoutToken(whole)
      await this.drafts.save(key, { order, unanswered: purchase })
    } catch (error) {
      if (old) return this.follow(key ?? old.key, { data: old.enrollment }, { borrowed: key !== old.key, asked: 'replace', error })
      return interrupted ? { ...before, error } : { status: 'refused', key, error }
    }
    if (this.paidElsewhere) return this.paidElsewhere

    const sending = { status: 'sending', key, purchase } as const
    let resent = false
    const onRetry = ({ problem, error }: Reply<unknown>) => {
      resent = true
      this.set({ ...sending, problem, error })
    }
    this.set(sending)
    const reply = await this.transport.send<Enrollment>({ method: 'POST', path: ENROLLMENTS, expect: 'payment_status', key, body, onRetry })
    return this.conclude(reply, { key, purchase, unanswered, afterAnother: interrupted || !!unanswered || !resent, old: old?.enrollment })
  }

  private async conclude(reply: Reply<Enrollment>, { key, purchase, unanswered, afterAnother, old }: Sent): Promise<CheckoutState> {
    const earlier = reply.replayed && afterAnother
    if (reply.data) return this.follow(key, reply, { earlier })
    const { problem, error } = reply
    const named = problem?.enrollment_id
    // The key already bought this course on other terms, so that enrollment is the outcome.
    if (named && problem.code === 'idempotency_key_reused') return this.follow(key, await readOrder(this.transport, named), { earlier: true })
    if (named && purchase.replaces && (problem.code === 'already_enrolled' || problem.code === 'already_replaced')) {
      // A bundle or another term can stand in a renewal's way, and is not that renewal paid.
      const check = purchase.renews && problem.code === 'already_enrolled' && named !== purchase.replaces
      const blocker = check ? await readOrder(this.transport, named) : undefined
      if (!blocker || (blocker.data && !isOtherRenewal(purchase, blocker.data))) {
        await this.drafts.settle(key, { order: named })
        return this.borrow(key, named, { problem })
      }
    }

    const state = await this.failure(key, reply)
    if (state.status === 'declined') return this.announce({ ...state, earlier, purchase: earlier ? unanswered : purchase })
    // A refusal speaks for its own purchase, and leaves the doubt about a different one standing.
    const order = purchase.replaces
    if (state.status === 'refused') await this.drafts.settle(key, { order, unanswered: same(unanswered, purchase) ? undefined : unanswered })
    return order ? this.borrow(key, order, { asked: 'replace', problem, error, purchase, lastSeen: old }) : { ...state, purchase }
  }

  private async lookUp(): Promise<CheckoutState> {
    const before = this.state
    let key: string | undefined, draft: Draft | undefined
    try {
      key = this.unresolvedKey() ?? (await this.keys.peek(this.name))
      if (!key) return before
      draft = await this.drafts.load(key)
    } catch (error) {
      return { ...before, error }
    }
    const known = before.status === 'interrupted' ? { enrollment: before.enrollment, nextAction: before.nextAction } : {}
    this.set({ status: 'sending', key, ...known })
    const path = `${ENROLLMENTS}?idempotency_key=${encodeURIComponent(key)}`
    const { data, problem, error } = await this.transport.send<{ data: Enrollment[] }>({ method: 'GET', path, expect: 'data' })
    const purchase = draft?.unanswered
    this.awaited = before.status === 'interrupted' || !!purchase
    if (data?.data[0]) return this.follow(key, { data: data.data[0] }, { earlier: true })
    if (data && draft?.order) return this.borrow(key, draft.order, purchase ? { asked: 'replace', purchase } : {})
    if (data && before.status === 'refused') return before
    // Every request under the key was refused, so there is nothing to wait for.
    if (draft && !draft.order && !purchase) return before.status === 'interrupted' ? IDLE : before
    return { status: 'interrupted', key, ...known, purchase, problem, error }
  }

  /** Goes back to an order that the key has not replaced, and that may still be payable. */
  private async borrow(key: string, order: string, arrival: Arrival): Promise<CheckoutState> {
    const reply = await readOrder(this.transport, order, !!arrival.lastSeen)
    const foreign = reply.data ? reply.data.course_id !== this.courseId : reply.problem?.code === 'not_found'
    if (!foreign) return this.follow(key, reply, { ...arrival, borrowed: true })
    await this.drafts.settle(key, {})
    return { status: 'refused', key, problem: arrival.problem ?? reply.problem }
  }

  private async follow(key: string, reply: Reply<Enrollment>, { borrowed, lastSeen, earlier, ...news }: Arrival): Promise<CheckoutState> {
    if (reply.data && !borrowed) await this.drafts.settle(key)
    const watch = new Watch(this.transport, (enrollment, offline) => {
      this.awaited = true
      const shown = this.state.status === 'pending' && this.state.enrollment?.id === enrollment.id ? this.state : undefined
      const state = { status: 'pending', key, enrollment, nextAction: enrollment.next_action } as const
      const changed = !same(shown?.enrollment, enrollment)
      if (changed) this.announce(state)
      // What was asked of an order is no news about its successor.
      if (news.asked && enrollment.id !== (reply.data ?? lastSeen)?.id) news = {}
      if (changed || shown?.offline !== offline) this.set({ ...shown, ...news, ...state, offline })
      news = {}
    })
    this.watch = watch
    const end = await watch.toEnd(reply, lastSeen)
    this.watch = undefined
    if (watch.instead && end.status !== 'paid') return watch.instead()
    if (end.status === 'interrupted') return { ...end, key, purchase: news.purchase }

    // The successor may be another tab's, whose key is now the saved one.
    const orderKey = end.enrollment?.idempotency_key
    const ours = !!orderKey && (orderKey === key || orderKey === (await this.keys.peek(this.name).catch(() => {})))
    const state = { ...end, key: ours ? orderKey : key }
    if (end.status === 'paid') return this.announce({ ...state, problem: news.asked ? undefined : news.problem })
    if (borrowed && !ours) return this.release({ ...state, problem: news.problem })
    await this.drop(state.key)
    return this.announce({ ...state, earlier })
  }

  /** Lets go of a borrowed order that has ended unpaid. The key is kept, since a request under it may be on its way. */
  private async release(state: CheckoutState & { key: string }): Promise<CheckoutState> {
    const draft = await this.drafts.load(state.key).catch(() => {})
    if (draft?.unanswered) return { status: 'interrupted', key: state.key, purchase: draft.unanswered }
    if (draft) await this.drafts.settle(state.key, {})
    return this.announce(state)
  }
}
