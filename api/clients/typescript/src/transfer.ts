import { Intent } from './intent.js'
import type { Posting, TransferRequest, TransferState } from './types.js'

/** One transfer of balance. The API cannot look one up by its key, so its request is saved, and sent again to resume. */
export class Transfer extends Intent<TransferState> {
  send(request: TransferRequest): Promise<TransferState> {
    return this.run(async () => {
      const earlier = await this.unanswered()
      await this.save(request)
      const state = await this.post<Posting>('/api/transfers', request, 'id', async (key, reply) => {
        if (!reply.data) return this.failure(key, reply)
        const paid = this.announce({ status: 'paid', key, transfer: reply.data })
        await this.drop(key)
        return paid
      })
      if (state.status === 'interrupted') return state
      // A refusal of other details says nothing of an earlier request, unless it is for reusing that one's key.
      const standing = state.status === 'refused' && state.problem?.code !== 'idempotency_key_reused'
      await this.save(standing && earlier && !sameTransfer(earlier, request) ? earlier : undefined)
      return state
    })
  }

  /** The request that was sent under the saved key and not answered, if there is one. */
  async unanswered(): Promise<TransferRequest | undefined> {
    try {
      const saved = (await this.keys.peek(this.name)) && (await this.keys.peek(`request:${this.name}`))
      return saved ? JSON.parse(saved) : undefined
    } catch {
      return undefined
    }
  }

  // The key alone keeps a transfer from being made twice, so a failure here stops nothing.
  private async save(request: TransferRequest | undefined): Promise<void> {
    try {
      await this.keys.put(`request:${this.name}`, request && JSON.stringify(request))
    } catch {
      return
    }
  }
}

function sameTransfer(a: TransferRequest, b: TransferRequest): boolean {
  return a.recipient_account === b.recipient_account && a.amount_cents === b.amount_cents && a.notes === b.notes
}
