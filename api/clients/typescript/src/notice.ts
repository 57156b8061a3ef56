import { formatAmount } from './amount.js'
import { formatTime } from './time.js'
import type { CheckoutState, Problem } from './types.js'

const UNCHARGED = 'Nothing was charged.'

/** What happened and what to do next, in English and for a buyer. To translate it, branch on the same fields. */
export function checkoutNotice(state: CheckoutState, currency?: string): string | undefined {
  const { status, enrollment, purchase, problem, error } = state
  const cents = purchase?.amount_cents
  const asked = Number.isSafeInteger(cents) ? formatAmount(cents!, currency) : undefined
  const total = enrollment?.amount_display ?? asked ?? 'the total'
  switch (status) {
    case 'idle':
      return undefined
    case 'sending':
      return problem || error ? 'This is taking longer than usual. We are still trying, and you will not be charged twice.' : undefined
    case 'pending':
      return waiting(state, total, asked ?? total)
    case 'paid':
      return paid(state, total)
    case 'declined':
      return declined(state, total)
    case 'refused':
      return problem ? refused(problem, state, total).join(` ${UNCHARGED} `) : `This device could not save your order. ${UNCHARGED} Free some space, or leave private browsing, and try again.`
    case 'interrupted':
      return `We could not confirm your payment${enrollment || asked ? ` of ${total}` : ''}. Check your connection and try again: you will not be charged twice.`
  }
}

function waiting(state: CheckoutState, total: string, newTotal: string): string {
  const { asked, problem, error, offline, nextAction } = state
  if (asked === 'cancel') {
    return problem || error ? 'The order could not be cancelled, and can still be paid. Try again in a moment.' : 'Cancelling the order. Do not pay it now.'
  }
  if (asked === 'replace') {
    const cause = problem && problem.status < 500 ? refused(problem, state, newTotal)[0] : 'We could not change how you pay just now.'
    return `${cause} Your order for ${total} still stands: pay it, or choose another way again. You will not be charged twice.`
  }
  if (offline) return `We cannot reach the shop just now. If you pay ${total}, it will show here once the connection is back.`
  if (!nextAction) return `We are confirming your payment of ${total}. Do not pay again.`
  return problem ? `You already have an unpaid order for ${total}. Pay it, or pay another way.` : `Waiting for your payment of ${total}.`
}

function paid({ enrollment, problem }: CheckoutState, total: string): string {
  const free = enrollment?.amount_cents === 0
  if (!enrollment?.access_until) {
    if (problem) return `You are already enrolled, for ${total}. Nothing more was charged.`
    return free ? 'You are enrolled, with nothing to pay.' : `Paid ${total}. You are enrolled.`
  }
  if (!enrollment.access) return 'The access from this order has ended.'
  const end = formatTime(enrollment.access_until)
  if (problem) return `You already have access until ${end}. Nothing more was charged.`
  return free ? `You have access until ${end}, with nothing to pay.` : `Paid ${total}, for access until ${end}.`
}

function declined(state: CheckoutState, total: string): string {
  const { enrollment, purchase, problem, earlier } = state
  if (problem && problem.retry === 'same_key' && problem.status < 500) {
    return `${refused(problem, state, total)[0]} Your earlier order has ended unpaid. Choose how to pay, and try again.`
  }
  switch (enrollment?.payment_status) {
    case 'cancelled':
      return `The order was cancelled. ${UNCHARGED}`
    case 'expired':
      return `The time to pay ran out. ${UNCHARGED} Pay again to start a new order.`
    case 'refunded':
    case 'reversed':
      return `Your payment of ${total} was returned, so you are no longer enrolled. Pay again to enroll.`
  }
  const method = (enrollment ?? purchase)?.payment_method?.type
  const means = method === 'card' || method === 'balance' ? method : 'payment'
  if (earlier) return `Your earlier ${means === 'card' ? 'card' : 'payment'} was declined. ${UNCHARGED} Choose how to pay, and pay again.`
  switch (problem?.code ?? enrollment?.failure_code) {
    case 'insufficient_funds':
      return `${means === 'payment' ? 'There is not enough' : `Your ${means} does not have enough`} to pay ${total}. ${UNCHARGED} Choose another way to pay.`
    case 'payment_method_unavailable':
      return `This way to pay is not available just now. ${UNCHARGED} Choose another.`
    default:
      return `Your ${means} was declined. ${UNCHARGED} Choose another way to pay.`
  }
}

function refused(problem: Problem, { purchase, retryAfterMs }: CheckoutState, total: string): [cause: string, next: string] {
  switch (problem.code) {
    case 'voucher_refused':
      // Only the detail says why, and it is written for buyers.
      return [problem.detail, 'Correct the voucher, or pay without it.']
    case 'price_mismatch':
      if (purchase?.voucher_code) return [`With this voucher the total is not ${total}.`, 'Apply the voucher to see the total, then pay.']
      return [`The price is no longer ${total}.`, 'Reload the page to see the new price.']
    case 'rate_limited': {
      const later = retryAfterMs ? `Try again in ${Math.ceil(retryAfterMs / 60_000)} min` : 'Try again later'
      return purchase?.voucher_code ? ['Too many voucher codes were tried.', `${later}, or pay without a voucher.`] : ['There were too many tries.', `${later}.`]
    }
    case 'course_full':
      return [problem.course_id ? 'Every seat is taken in one of the courses in this bundle.' : 'Every seat is taken.', 'Try again later, in case one is freed.']
    case 'course_not_on_sale':
      return ['This course is not on sale.', 'Choose another course.']
    case 'already_enrolled':
      // The code does not tell an unpaid order from timed access or a bundle, and the detail is for developers.
      if (purchase?.renews) return ['There is a newer order for this course, or its access has changed.', 'Check when your access ends before you renew.']
      return ['You already have this course or an order for it, alone or in a bundle.', 'Open that order, or renew your access if it has an end.']
    case 'too_many_open_orders':
      return ['You have too many unpaid orders.', `Pay or cancel one${problem.enrollment_id ? '' : ' for another course'} first.`]
  }
  const fields = Object.keys(problem.errors ?? {})
  if (fields.some((field) => field.startsWith('payment_method'))) return ['This way to pay cannot be used for this order.', 'Choose another.']
  if (fields.includes('voucher_code')) return ['That is not a voucher code.', 'Correct it, or pay without it.']
  if (fields.includes('renews')) return ['That access cannot be renewed.', 'Reload the page and try again.']
  if (fields.includes('phone')) return ['That phone number cannot be used.', 'Correct it, and pay again.']
  return ['The shop could not take this order.', 'Reload the page and try again.']
}
