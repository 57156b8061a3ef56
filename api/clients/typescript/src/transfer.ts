import { Intent } from './intent.js'
import type { Posting, TransferRequest, TransferState } from './types.js'

/** One transfer of balance. The API cannot look one up by its key, so sending it again is how it resumes. */
export class Transfer extends Intent<TransferState> {
  send(request: TransferRequest): Promise<TransferState> {
    return this.run(() =>
      this.post<Posting>('/api/transfers', request, 'id', async (key, reply) => {
        if (!reply.data) return this.failure(key, reply)
        const paid = this.announce({ status: 'paid', key, transfer: reply.data })
        await this.drop(key)
        return paid
      }),
    )
  }
}
