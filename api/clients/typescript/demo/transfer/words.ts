// What the transfer page says, in rupiah and account numbers.
import { AmountError, formatAmount, parseAmount, type Problem } from '@sekali/client'
import type { SubmitStatus } from '@sekali/client/vue'

export interface Details {
  recipient_account: string
  rupiah: string
  notes: string
}

const MAX_CENTS = 1_000_000_000_000

export const grouped = (account: string) => account.replace(/\D/g, '').replace(/(\d{4})(?=\d)/g, '$1\u00a0')

/** The amount to send, or why there is none. */
export function readAmount(rupiah: string): { cents: number; error?: undefined } | { cents?: undefined; error: string } {
  try {
    const cents = parseAmount(rupiah)
    if (cents % 100 !== 0) return { error: 'Send whole rupiah, with nothing after the comma.' }
    if (cents === 0 || cents > MAX_CENTS) return { error: `Send between Rp1 and ${formatAmount(MAX_CENTS)}.` }
    return { cents }
  } catch (error) {
    if (error instanceof AmountError) return { error: error.message }
    throw error
  }
}

function describe(details: Partial<Details> | undefined): string {
  const { cents } = readAmount(details?.rupiah ?? '')
  return cents ? `transfer of ${formatAmount(cents)} to ${grouped(details?.recipient_account ?? '')}` : 'last transfer'
}

/** What happened, and what to do next. */
export function outcome({ status, details, problem }: { status: SubmitStatus; details?: Partial<Details>; problem?: Pick<Problem, 'code'> }) {
  const transfer = describe(details)
  switch (status) {
    case 'succeeded':
      return { tone: 'success', text: `Your ${transfer} was sent.` }
    case 'retrying':
      return { tone: 'notice', text: `Still working on your ${transfer}. It will not be sent twice.` }
    case 'unknown': {
      const next = details ? 'Resume it' : 'Send the same details again'
      return { tone: 'notice', text: `Your ${transfer} was interrupted, and may have gone through. ${next} to make sure: it will not be sent twice.` }
    }
    case 'reused':
      return { tone: 'notice', text: `Your ${transfer} was not sent, because the interrupted one was already processed. Check the history below, then press Start over.` }
    case 'declined':
      return { tone: 'error', text: `Your balance is too low for a ${transfer}. Nothing was sent. Try a smaller amount.` }
    case 'refused':
      if (!problem) return { tone: 'error', text: `Your ${transfer} was not sent. Check your connection, then send it again.` }
      // A refusal may follow an attempt whose reply was lost, so it does not say that nothing was sent.
      return {
        tone: 'error',
        text: `${problem.code === 'unauthenticated' ? 'Your session ended' : 'Something went wrong'} during your ${transfer}. Send it again: it will not be sent twice.`,
      }
  }
}
