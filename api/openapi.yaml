openapi: 3.0.3
info:
  title: Sekali
  version: 1.0.0
  description: |
    Enrollment and payment for businesses that sell courses: one intent, at most
    one charge, and no charge without a record.

    Make one UUID when the learner decides to buy, and send it with every retry.
    Each error says in `retry` whether to keep that key. A key is a 36-character
    UUID in any letter case, and `Idempotency-Key` takes it bare or in double quotes.
    There, a retry gets the first answer byte for byte while that is stored, 24 hours
    by default, and the record as it stands after that.

    Amounts are integers in ISO 4217 minor units. IDR has two, so `25000000` is
    Rp250.000. In a request, `null` or `""` for an optional field means the same
    as leaving it out, except for the amount of a refund, and `null` in a merge patch.

    The examples run on `make run` and `make demo`. Press Authorize, and paste the
    admin's token that they print. Ids and account numbers come from earlier replies.
    An example that is sent again replays its answer; change its key to act again.
servers:
  - url: /
    description: The server that serves this document
security:
  - bearer: []
tags:
  - name: Enrollments
    description: Buying a course, exactly once.
  - name: Refunds
    description: Giving money back, exactly once.
  - name: Wallets
    description: Balances, credits, debits and transfers.
  - name: Vouchers
    description: Discounts and their limits.
  - name: Notifications
    description: Paid WhatsApp messages, and events for the learning platform.
  - name: Support
    description: Putting things right by hand.
  - name: Reports
    description: Closing the month.
  - name: Reconciliation
    description: Proving the records against a provider's statement.
  - name: Imports
    description: Bringing in the purchases of a former system.
  - name: Keys
    description: Bearer keys for staff and services.
  - name: Privacy
    description: Handing over and erasing a learner's personal data.
  - name: Webhooks
    description: Where payment providers and WhatsApp report.
  - name: Courses
    description: The catalogue, its prices and who has access.
  - name: Operations
    description: Probes for a load balancer or an orchestrator.

paths:
  /api/enrollments:
    post:
      operationId: enrollLearner
      tags: [Enrollments]
      summary: Enroll and pay
      description: |
        Enrolls the token's `sub`. Sending the same key again never charges
        again: it gives the enrollment as it stands now, with
        `X-Idempotency-Replay: true`. A concurrent duplicate waits briefly for
        its twin and is never refused because of it.

        To pay another way, send a new key with `replaces`. The unpaid order is
        closed at the provider first, and the new one takes over its seat and
        its voucher use. A 503 means that it is not certainly closed yet, and
        that nothing was opened.
      parameters:
        - name: Idempotency-Key
          in: header
          description: The key, bare or in double quotes, in place of the body's `idempotency_key`. If both are sent they must agree.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/EnrollmentRequest'}
            examples:
              hosted:
                summary: On the provider's page (the sandbox pays at once)
                value:
                  course_id: go-basics
                  amount_cents: 25000000
                  idempotency_key: 4db1c2f9-754e-402f-a3b2-10461bee44a0
              card:
                summary: By card
                value:
                  course_id: go-basics
                  amount_cents: 25000000
                  idempotency_key: 5d2c8a47-91e3-4b06-a7f5-c48e0d6b1392
                  payment_method: {type: card, token: tok_visa}
              voucher:
                summary: Half price with a voucher
                value:
                  course_id: go-basics
                  amount_cents: 12500000
                  idempotency_key: e43ae8b5-2325-46b5-9973-9f29721560d8
                  voucher_code: HEMAT50
      responses:
        '201':
          description: Paid. A replay gives the enrollment as it stands now, so read `payment_status`.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                paid: {$ref: '#/components/examples/Paid'}
        '202':
          description: Pending. The payer must follow `next_action`, or the outcome is not known yet. Poll `Location`, and keep the key.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                pending: {$ref: '#/components/examples/Pending'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '402': {$ref: '#/components/responses/PaymentRefused'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/Conflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/EnrollmentRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listEnrollments
      tags: [Enrollments]
      summary: List enrollments
      description: A learner sees their own. `support`, `finance` and `admin` see everyone's. For `from` and `to`, an enrollment's time is `paid_at`, or `created_at` until it is paid.
      parameters:
        - name: id
          in: query
          description: The enrollment's id, as its receipt shows it, in any letter case.
          schema: {type: string}
        - name: idempotency_key
          in: query
          description: Finds the enrollment made with this key, after a lost reply.
          schema: {type: string}
        - name: email
          in: query
          description: The `email` of the buyer's token, in any letter case.
          schema: {type: string}
        - name: course_id
          in: query
          description: The course that was bought.
          schema: {type: string}
        - name: payment_status
          in: query
          description: Where the payment stands.
          schema: {$ref: '#/components/schemas/PaymentStatus'}
        - name: provider_reference
          in: query
          description: Sekali's name for the order, the provider's id for the payment or for one of its refunds, or an imported `order_id`.
          schema: {type: string}
        - name: needs_attention
          in: query
          description: Staff only. `true` lists the enrollments that have a flag.
          schema: {type: boolean}
        - $ref: '#/components/parameters/From'
        - $ref: '#/components/parameters/To'
        - $ref: '#/components/parameters/LearnerID'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of enrollments.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/EnrollmentList'}
              examples:
                enrollmentList: {$ref: '#/components/examples/EnrollmentList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}:
    get:
      operationId: getEnrollment
      tags: [Enrollments]
      summary: Read an enrollment
      description: Open to its learner and to `support`, `finance` and `admin`. Anyone else gets a 404.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
      responses:
        '200':
          description: The enrollment as it stands now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                paid: {$ref: '#/components/examples/Paid'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/cancel:
    post:
      operationId: cancelEnrollment
      tags: [Enrollments]
      summary: Cancel an unpaid enrollment
      description: |
        Open to its learner and to `support`. The provider is asked first, and the
        seat is freed only once the order can no longer be paid. It needs no body
        and is safe to repeat.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
      responses:
        '200':
          description: Cancelled, or it had already failed or expired.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                cancelled: {$ref: '#/components/examples/Cancelled'}
        '202':
          description: The provider has not confirmed yet. The server keeps asking; poll `Location`.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                pending: {$ref: '#/components/examples/Pending'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotCancellable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/recheck:
    post:
      operationId: recheckEnrollment
      tags: [Enrollments]
      summary: Ask the provider now
      description: |
        Open to its learner and to `support`. It is for an "I have paid" button;
        to poll, read the enrollment instead. It needs no body. A provider that
        cannot be asked gives a 503. A learner may have the provider asked 5 times at
        once, and then once in 5 seconds; past that, the answer is the enrollment as it stands.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
      responses:
        '200':
          description: The enrollment as it stands now, which may still be pending.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                paid: {$ref: '#/components/examples/Paid'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/refunds:
    post:
      operationId: refundEnrollment
      tags: [Refunds]
      summary: Refund in full or in part
      description: |
        Needs the role `finance`. Sending the same key again never refunds again:
        it repeats the first answer, with `X-Idempotency-Replay: true`.
        Refunding all that was paid ends access and frees the seat.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. Another refund needs another, so choose the example that matches the body's.
          schema: {type: string}
          examples:
            full: {summary: All that is left, value: de5204b2-33b7-443f-91b1-d0b76ea6ca44}
            partial: {summary: A part, value: da2b611a-9429-46ed-ab49-7e77f7627630}
            manual: {summary: Money already sent back outside the provider, value: 1e3c3e76-cb1e-4d95-a87e-f6628876f2a6}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/RefundRequest'}
            examples:
              full:
                summary: All that is left
                value: {}
              partial:
                summary: A part
                value: {amount_cents: 5000000, reason: One session was called off}
              manual:
                summary: Money already sent back outside the provider
                value: {manual: true, reason: Bank transfer 20260116-0042}
      responses:
        '201':
          description: The money has gone back.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Refund'}
              examples:
                refunded: {$ref: '#/components/examples/Refunded'}
        '202':
          description: Pending at the provider, or the outcome is not known yet. Poll `Location` and read `refunds`, and keep the key.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Refund'}
              examples:
                refundPending: {$ref: '#/components/examples/RefundPending'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '402': {$ref: '#/components/responses/RefundDeclined'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotRefundable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/RefundRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallet:
    get:
      operationId: getWallet
      tags: [Wallets]
      summary: Read your wallet
      description: The wallet of the token's `sub`, opened on first use.
      responses:
        '200':
          description: The wallet.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Wallet'}
              examples:
                wallet: {$ref: '#/components/examples/Wallet'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallet/entries:
    get:
      operationId: listWalletEntries
      tags: [Wallets]
      summary: List your wallet's entries
      description: Every change of the balance, newest first.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of entries.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/WalletEntryList'}
              examples:
                walletEntryList: {$ref: '#/components/examples/WalletEntryList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallets:
    get:
      operationId: findWallets
      tags: [Wallets]
      summary: Find a learner's wallet
      description: Needs the role `support` or `finance`. Looking opens no wallet.
      parameters:
        - name: learner_id
          in: query
          required: true
          description: The learner whose wallet to find.
          schema: {type: string, maxLength: 255}
          example: learner-1
      responses:
        '200':
          description: The learner's wallet, or none if they have never used it.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/WalletList'}
              examples:
                walletList: {$ref: '#/components/examples/WalletList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallets/{account}:
    get:
      operationId: getWalletByAccount
      tags: [Wallets]
      summary: Read any wallet
      description: Needs the role `support` or `finance`.
      parameters:
        - $ref: '#/components/parameters/Account'
      responses:
        '200':
          description: The wallet, and whose it is.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Wallet'}
              examples:
                learnersWallet: {$ref: '#/components/examples/LearnersWallet'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallets/{account}/entries:
    get:
      operationId: listWalletEntriesByAccount
      tags: [Wallets]
      summary: List any wallet's entries
      description: Needs the role `support` or `finance`. Every change of the balance, newest first, with who made each credit and debit.
      parameters:
        - $ref: '#/components/parameters/Account'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of entries.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/WalletEntryList'}
              examples:
                learnersWalletEntryList: {$ref: '#/components/examples/LearnersWalletEntryList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallets/{account}/credits:
    post:
      operationId: creditWallet
      tags: [Wallets]
      summary: Add to a balance
      description: Needs the role `finance`. Sending the same key again never credits again.
      parameters:
        - $ref: '#/components/parameters/Account'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 43254e9c-8356-4891-b8e6-56bc84d540cb
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CreditRequest'}
            example: {amount_cents: 50000000, reason: Bank transfer 20260115-0007}
      responses:
        '201':
          description: Credited.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Posting'}
              examples:
                credit: {$ref: '#/components/examples/Credit'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/RequestInProgress'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/wallets/{account}/debits:
    post:
      operationId: debitWallet
      tags: [Wallets]
      summary: Take from a balance
      description: |
        Needs the role `finance`. It mends a mistake, such as a mistyped credit, and
        pays nothing out. A debit of more than the balance takes nothing. Sending the
        same key again never debits again.
      parameters:
        - $ref: '#/components/parameters/Account'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 9d3b7a52-64c1-4f0e-8a27-5be1c0f4d693
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/DebitRequest'}
            example: {amount_cents: 4500000, reason: Credited Rp50.000 instead of Rp5.000}
      responses:
        '201':
          description: Debited.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Debit'}
              examples:
                debit: {$ref: '#/components/examples/Debit'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '402': {$ref: '#/components/responses/InsufficientFunds'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/RequestInProgress'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/transfers:
    post:
      operationId: createTransfer
      tags: [Wallets]
      summary: Send balance to another account
      description: Pays from the wallet of the token's `sub`. Sending the same key again never moves money again. In the example, put the `account` of another user's wallet.
      parameters:
        - $ref: '#/components/parameters/IdempotencyKey'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/TransferRequest'}
            example: {recipient_account: '153923387614', amount_cents: 5000000, notes: For the workshop}
      responses:
        '201':
          description: The money has moved.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Posting'}
              examples:
                transfer: {$ref: '#/components/examples/Transfer'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '402': {$ref: '#/components/responses/InsufficientFunds'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/TransferConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/vouchers:
    post:
      operationId: issueVoucher
      tags: [Vouchers]
      summary: Issue a voucher
      description: Needs the role `admin`. Sending the same key again gives the same voucher.
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: e5ff98a1-1624-4dda-97bc-c3d0d1424a5a
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/VoucherRequest'}
            example: {code: HEMAT25, percent_off: 25, max_uses: 100}
      responses:
        '201':
          description: Issued.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Voucher'}
              examples:
                voucher: {$ref: '#/components/examples/Voucher'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/VoucherConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listVouchers
      tags: [Vouchers]
      summary: List vouchers
      description: Needs the role `admin`. Withdrawn vouchers are listed too.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of vouchers.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/VoucherList'}
              examples:
                voucherList: {$ref: '#/components/examples/VoucherList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/vouchers/bulk:
    post:
      operationId: issueVouchers
      tags: [Vouchers]
      summary: Issue many vouchers
      description: |
        Needs the role `admin`. Makes `count` generated codes with the same terms, all or
        none. Sending the same key again gives the same codes.
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: f7e9fe18-12cd-439e-adce-8af00305ec25
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/VoucherRequest'}
            example: {count: 2, amount_off_cents: 5000000, max_uses: 1}
      responses:
        '201':
          description: Issued.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/VoucherBatch'}
              examples:
                voucherBatch: {$ref: '#/components/examples/VoucherBatch'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/VoucherConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/vouchers/{code}:
    get:
      operationId: getVoucher
      tags: [Vouchers]
      summary: Read a voucher
      description: Needs the role `admin`. A learner tries a code on the quote route.
      parameters:
        - $ref: '#/components/parameters/VoucherCode'
      responses:
        '200':
          description: The voucher as it stands now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Voucher'}
              examples:
                voucher: {$ref: '#/components/examples/Voucher'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/vouchers/{code}/withdraw:
    post:
      operationId: withdrawVoucher
      tags: [Vouchers]
      summary: Withdraw a voucher
      description: |
        Needs the role `admin`. Enrollments that already hold a use keep their discount.
        It needs no body and is safe to repeat.
      parameters:
        # Not the sample voucher, which other examples use.
        - name: code
          in: path
          required: true
          description: The voucher's code, in any letter case.
          schema: {type: string}
          example: HEMAT25
      responses:
        '200':
          description: Withdrawn.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Voucher'}
              examples:
                withdrawnVoucher: {$ref: '#/components/examples/WithdrawnVoucher'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/notifications:
    post:
      operationId: sendNotification
      tags: [Notifications]
      summary: Send a WhatsApp template
      description: |
        Needs the role `support`. Each message is billed, and sending the same key again
        never sends another.
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 07b69653-c6fe-45e5-82cb-12d103ea277b
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/NotificationRequest'}
            example: {phone: 0812-3456-7890, template: class_reminder, parameters: [Go Basics, '19.00']}
      responses:
        '201':
          description: WhatsApp has answered. Read `status`, which may be `failed`.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Notification'}
              examples:
                notification: {$ref: '#/components/examples/Notification'}
        '202':
          description: Queued, or the outcome is not known yet. Poll `Location`, and keep the key.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Notification'}
              examples:
                queuedNotification: {$ref: '#/components/examples/QueuedNotification'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/NotificationConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listNotifications
      tags: [Notifications]
      summary: List messages and events
      description: Needs the role `support`.
      parameters:
        - name: channel
          in: query
          description: Only `whatsapp` or only `event`.
          schema: {type: string}
        - name: status
          in: query
          description: Only this status.
          schema: {type: string}
        - name: enrollment_id
          in: query
          description: Only those that this enrollment caused.
          schema: {type: string}
        - name: needs_attention
          in: query
          description: With `true`, only those that need a person.
          schema: {type: boolean}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of messages and events.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/NotificationList'}
              examples:
                notificationList: {$ref: '#/components/examples/NotificationList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/notifications/{id}:
    get:
      operationId: getNotification
      tags: [Notifications]
      summary: Read a message or an event
      description: Needs the role `support`.
      parameters:
        - $ref: '#/components/parameters/NotificationID'
      responses:
        '200':
          description: As it stands now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Notification'}
              examples:
                notification: {$ref: '#/components/examples/Notification'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses/{id}/grants:
    post:
      operationId: grantAccess
      tags: [Support]
      summary: Grant access by hand
      description: |
        Needs the role `support`. It makes an enrollment that costs nothing and takes a
        seat, even in a course that is not on sale. Its history says who granted it and why.
      parameters:
        - $ref: '#/components/parameters/CourseID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 0e827a3c-6ceb-4261-8a55-95155e7e3efd
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/GrantRequest'}
            example: {learner_id: learner-2, reason: Won the January quiz}
      responses:
        '201':
          description: The new enrollment.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                done: {$ref: '#/components/examples/Paid'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/GrantConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses/{id}/offline-payments:
    post:
      operationId: recordOfflinePayment
      tags: [Support]
      summary: Record a payment made outside a provider
      description: |
        Needs the role `finance`. It enrolls the learner at the amount that came, in the
        course's currency, even in a course that is not on sale. The movement's provider is
        `offline`, and only a `manual` refund can return it.
      parameters:
        - $ref: '#/components/parameters/CourseID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 6a1f0d52-83be-4c79-b1e4-27d9c05a8f36
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/OfflinePaymentRequest'}
            example: {learner_id: learner-3, amount_cents: 20000000, reference: BCA-20260116-0042}
      responses:
        '201':
          description: The new enrollment.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                done: {$ref: '#/components/examples/Paid'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/OfflinePaymentConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/end-access:
    post:
      operationId: endAccess
      tags: [Support]
      summary: End access by hand
      description: |
        Needs the role `support`. It frees the seat and moves no money, so
        `payment_status` stays as it is. A renewal of the enrollment then ends sooner, by
        the days that were left.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: f78fb28c-b417-4263-ba9f-25dd5c60c650
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: The account was shared}
      responses:
        '201':
          description: The enrollment, without access.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                done: {$ref: '#/components/examples/Paid'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/move-access:
    post:
      operationId: moveAccess
      tags: [Support]
      summary: Move the end of timed access
      description: |
        Needs the role `support`. Renewals of the enrollment, and a bundle's parts, move by
        as many days. Access that has run out begins again, if there is a seat.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 9c4e7b18-05d3-4f6a-8e21-b3a7d6f04c95
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/MoveAccessRequest'}
            example: {access_until: '2040-06-30', reason: Ill for two weeks}
      responses:
        '201':
          description: The enrollment, with its new end.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                done: {$ref: '#/components/examples/Paid'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/MoveConflict'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/enrollments/{id}/resolve:
    post:
      operationId: resolveFlag
      tags: [Support]
      summary: Resolve a flag
      description: |
        Needs the role `support` or `finance`, and `finance` for any flag but `unresolved`.
        It calls no provider: try `recheck` first. Resolving `unresolved` on a pending
        payment says that nothing was paid, and cancels it; money that turns up later is
        still recorded. Resolving `amount_mismatch` on one cancels it and keeps the money.
        `refund_unresolved` needs the refund's outcome. Any other flag is only cleared.
      parameters:
        - $ref: '#/components/parameters/EnrollmentID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: aa97bf68-5ae7-4395-bc49-dce3d3927c3a
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ResolveRequest'}
            example: {flag: unresolved, reason: The provider's dashboard has no such order}
      responses:
        '201':
          description: The enrollment as it now stands.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Enrollment'}
              examples:
                done: {$ref: '#/components/examples/Cancelled'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/notifications/redeliver:
    post:
      operationId: redeliverEvents
      tags: [Support]
      summary: Send all waiting and failed events again
      description: |
        Needs the role `support` or `service`. Every event that has failed, or waits for
        its next attempt, is due now, with the same id and body. No WhatsApp message is sent.
      parameters:
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 1adfc1ee-fe7d-4b78-beb5-063e798efef0
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: The platform is back}
      responses:
        '200':
          description: How many events are due now.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Redelivery'}
              examples:
                example: {$ref: '#/components/examples/Redelivery'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/notifications/{id}/redeliver:
    post:
      operationId: redeliverNotification
      tags: [Support]
      summary: Send a message or an event again
      description: |
        Needs the role `support`. An event that is no longer queued is queued again with
        the same id and body. A WhatsApp message that needs attention is resolved, and a
        copy with a new id is queued, which is billed.
      parameters:
        - $ref: '#/components/parameters/NotificationID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 7c48330c-5c58-44fc-bb9e-1c4a3589db3d
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: The platform is back}
      responses:
        '201':
          description: What was queued.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Notification'}
              examples:
                done: {$ref: '#/components/examples/QueuedNotification'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/notifications/{id}/resolve:
    post:
      operationId: resolveNotification
      tags: [Support]
      summary: Resolve a message or an event
      description: |
        Needs the role `support`. It clears `needs_attention` and sends nothing.
      parameters:
        - $ref: '#/components/parameters/NotificationID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: f3b54bc9-d317-4e33-8de8-9a3c4a31e567
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: The learner has it}
      responses:
        '201':
          description: The message or event.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Notification'}
              examples:
                done: {$ref: '#/components/examples/Notification'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reports/movements.csv:
    get:
      operationId: getMovementsReport
      tags: [Reports]
      summary: Export every payment, refund and reversal
      description: |
        Needs the role `finance`. There is one row for each sum that moved in the
        period, oldest first. It streams, and a failure part-way breaks the
        connection, so a file that downloaded without an error is whole.
      parameters:
        - $ref: '#/components/parameters/From'
        - $ref: '#/components/parameters/To'
        - $ref: '#/components/parameters/Basis'
        - name: separator
          in: query
          description: Excel with Indonesian settings needs `semicolon`.
          schema: {type: string, enum: [comma, semicolon], default: comma}
        - name: bom
          in: query
          description: Starts the file with a byte-order mark, by which Excel knows UTF-8.
          schema: {type: boolean, default: false}
      responses:
        '200':
          description: The report, with a header row.
          content:
            text/csv:
              schema: {type: string}
              example: |
                time,kind,amount_cents,currency,amount_rupiah,course_id,course_title,learner_id,method,provider,provider_reference,discount_cents,voucher_code,enrollment_id,movement_id,refund_reason,refund_manual,recorded_at,channel
                2027-01-01 00:30:00,payment,25000000,IDR,250000,go-basics,Go Basics,learner-1,card,stripe,5f2522cc-9bd3-5940-82a9-43d192f07d53,0,,019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47,pi_3Qa1,,,2027-01-01 00:30:01,card
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reports/movements.xlsx:
    get:
      operationId: getMovementsWorkbook
      tags: [Reports]
      summary: Export the same rows for Excel
      description: |
        Needs the role `finance`. It has the rows and columns of `movements.csv`, with
        real numbers and dates, and text that stays text. A sheet holds 1,048,575
        movements, and a period with more is refused. It streams, and a failure
        part-way breaks the connection and leaves a file that does not open.
      parameters:
        - $ref: '#/components/parameters/From'
        - $ref: '#/components/parameters/To'
        - $ref: '#/components/parameters/Basis'
      responses:
        '200':
          description: A workbook of one sheet, with a header row.
          content:
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
              schema: {type: string, format: binary}
              example: The bytes of movements.xlsx
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reports/summary:
    get:
      operationId: getSummary
      tags: [Reports]
      summary: Total a period
      description: |
        Needs the role `finance`. It adds up the rows of `movements.csv` for the same
        period and basis, and says what the business owes its learners. The period is
        at most 366 days, and the reply at most 20,000 lines.
      parameters:
        - name: from
          in: query
          required: true
          description: The first day, in the business's time zone, or an RFC 3339 time.
          schema: {type: string}
          example: '2027-01-01'
        - name: to
          in: query
          required: true
          description: The last day, which is included, or an RFC 3339 time.
          schema: {type: string}
          example: '2027-01-31'
        - $ref: '#/components/parameters/Basis'
      responses:
        '200':
          description: The totals.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Summary'}
              examples:
                summary: {$ref: '#/components/examples/Summary'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reconciliations:
    post:
      operationId: startReconciliation
      tags: [Reconciliation]
      summary: Hold the records against a provider's statement
      description: |
        Needs the role `finance`. For Xendit and Stripe send no body: Sekali reads their
        lists. For Midtrans the body is the dashboard's export, CSV or XLSX, of at most
        64 MB and 500,000 rows. It is read in full before the answer, and a 422 names
        the column, and the row, that could not be read.

        A row that the records lack makes Sekali ask the provider. Only the provider's
        answer records money or gives access, so the same statement can be sent again.
      parameters:
        - name: provider
          in: query
          required: true
          description: Whose statement it is.
          schema: {type: string, enum: [midtrans, xendit, stripe]}
        - name: from
          in: query
          required: true
          description: The statement's first day, in the business's time zone, or an RFC 3339 time.
          schema: {type: string}
          example: '2027-01-01'
        - name: to
          in: query
          required: true
          description: Its last day, which is included, or an RFC 3339 time. A period has at most 366 days.
          schema: {type: string}
          example: '2027-01-31'
        - name: order_id_column
          in: query
          description: The header of the order id, if it is not `Order ID`.
          schema: {type: string, maxLength: 255}
        - name: amount_column
          in: query
          description: The header of the amount in rupiah, if it is not `Amount`.
          schema: {type: string, maxLength: 255}
        - name: status_column
          in: query
          description: The header of the status, if it is not `Transaction status`.
          schema: {type: string, maxLength: 255}
        - name: type_column
          in: query
          description: The header that tells a payment from a refund, if it is not `Transaction type`. A file may have none.
          schema: {type: string, maxLength: 255}
        - name: transaction_id_column
          in: query
          description: The header of the transaction id, if it is not `Transaction ID`. A file may have none.
          schema: {type: string, maxLength: 255}
        - name: time_column
          in: query
          description: The header of the time in WIB, if it is not `Date & time` or `Transaction time`. A file may have none.
          schema: {type: string, maxLength: 255}
        - name: fee_column
          in: query
          description: The header of the fee in rupiah, if it is not `Fee`. A file may have none.
          schema: {type: string, maxLength: 255}
      requestBody:
        content:
          text/csv:
            schema: {type: string, format: binary}
            example: |
              Date & time,Order ID,Transaction type,Amount,Transaction status,Transaction ID
              2027-01-05 09:30:00,5f2522cc-9bd3-5940-82a9-43d192f07d53,Payment,250000,settlement,513f1f01-c9da-474c-9fc9-d5c64364b709
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema: {type: string, format: binary}
            example: The workbook's bytes.
      responses:
        '202':
          description: The job has begun.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Reconciliation'}
              examples:
                example: {$ref: '#/components/examples/RunningReconciliation'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/ProviderNotConfigured'}
        '413': {$ref: '#/components/responses/FileTooLarge'}
        '415': {$ref: '#/components/responses/FileWrapped'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listReconciliations
      tags: [Reconciliation]
      summary: List the reconciliations
      description: Needs the role `finance`. The newest comes first, and the daily ones are among them.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ReconciliationList'}
              examples:
                example: {$ref: '#/components/examples/ReconciliationList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reconciliations/{id}:
    get:
      operationId: getReconciliation
      tags: [Reconciliation]
      summary: Read a reconciliation
      description: Needs the role `finance`. The counts grow while it runs.
      parameters:
        - $ref: '#/components/parameters/ReconciliationID'
      responses:
        '200':
          description: The job.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Reconciliation'}
              examples:
                example: {$ref: '#/components/examples/Reconciliation'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/reconciliations/{id}/differences:
    get:
      operationId: listReconciliationDifferences
      tags: [Reconciliation]
      summary: List the differences that a reconciliation found
      description: Needs the role `finance`. Each is shown as it stands now, oldest first.
      parameters:
        - $ref: '#/components/parameters/ReconciliationID'
        - $ref: '#/components/parameters/DifferencesOnly'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DifferenceList'}
              examples:
                example: {$ref: '#/components/examples/DifferenceList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/differences:
    get:
      operationId: listDifferences
      tags: [Reconciliation]
      summary: List the differences of all reconciliations
      description: Needs the role `finance`. The oldest comes first. One that several runs found is listed once.
      parameters:
        - $ref: '#/components/parameters/DifferencesOnly'
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DifferenceList'}
              examples:
                example: {$ref: '#/components/examples/DifferenceList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/differences/{id}:
    get:
      operationId: getDifference
      tags: [Reconciliation]
      summary: Read a difference
      description: Needs the role `finance`.
      parameters:
        - $ref: '#/components/parameters/DifferenceID'
      responses:
        '200':
          description: The difference.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Difference'}
              examples:
                example: {$ref: '#/components/examples/ClosedDifference'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/differences/{id}/close:
    post:
      operationId: closeDifference
      tags: [Reconciliation]
      summary: Close a difference
      description: |
        Needs the role `finance`. It changes no record of money, and the difference stays
        closed when a later run finds it again.
      parameters:
        - $ref: '#/components/parameters/DifferenceID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 0d7e5a52-61b4-4c0e-9a37-8f2c1b6e4d19
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: Midtrans confirms that the row is wrong}
      responses:
        '201':
          description: The difference as it now stands.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Difference'}
              examples:
                example: {$ref: '#/components/examples/ClosedDifference'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/differences/{id}/link:
    post:
      operationId: linkDifference
      tags: [Reconciliation]
      summary: Confirm which order a transaction paid for
      description: |
        Needs the role `finance`. It is for an `unrecorded` Snap payment that Midtrans shows
        only under its transaction id. Check in the dashboard that it belongs to this order.
        Sekali then asks Midtrans again, and records the payment if it was collected, for
        the row's amount, and has paid for no other order. Otherwise the answer is 409, and
        the attempt stays in the difference's history.
      parameters:
        - $ref: '#/components/parameters/DifferenceID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: a3c9f0d8-27e5-4b61-8d4a-5e90b7c2f163
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ReasonRequest'}
            example: {reason: The dashboard shows this order id}
      responses:
        '201':
          description: The difference as it now stands.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Difference'}
              examples:
                example: {$ref: '#/components/examples/LinkedDifference'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/imports:
    post:
      operationId: startImport
      tags: [Imports]
      summary: Import past purchases
      description: |
        Needs the role `admin`. The body is a CSV or XLSX file of at most 64 MB and 500,000
        rows, with the columns `order_id`, `learner_id`, `course_id`, `amount` in rupiah and
        `paid_at`, and optionally `email`, `currency` and `access_until`. Other columns are ignored.

        The whole file is checked first, seats included. With any error the job fails and
        nothing is stored. An `order_id` is imported once, so a file can be sent again.
        A 422 means that the file is no table, or lacks a column.
      parameters:
        - name: dry_run
          in: query
          description: '`true` stops after the check.'
          schema: {type: boolean}
        - name: date_order
          in: query
          description: Whether `03/04/2025` has the day or the month first. Needed only if no row of the file settles it.
          schema: {type: string, enum: [dmy, mdy]}
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string, format: binary}
            example: |
              order_id,learner_id,course_id,amount,paid_at,email
              INV-000123,0042,go-basics,250000,2025-04-03 09:30,learner-42@example.com
          application/vnd.openxmlformats-officedocument.spreadsheetml.sheet:
            schema: {type: string, format: binary}
            example: The workbook's bytes.
      responses:
        '202':
          description: The job has begun.
          headers:
            Location: {$ref: '#/components/headers/Location'}
            Retry-After: {$ref: '#/components/headers/RetryAfter'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Import'}
              examples:
                example: {$ref: '#/components/examples/RunningImport'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '413': {$ref: '#/components/responses/FileTooLarge'}
        '415': {$ref: '#/components/responses/FileWrapped'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listImports
      tags: [Imports]
      summary: List the imports
      description: Needs the role `admin`. The newest comes first.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ImportList'}
              examples:
                example: {$ref: '#/components/examples/ImportList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/imports/{id}:
    get:
      operationId: getImport
      tags: [Imports]
      summary: Read an import
      description: Needs the role `admin`. The counts grow while it runs.
      parameters:
        - name: id
          in: path
          required: true
          description: The import's id.
          schema: {type: string}
      responses:
        '200':
          description: The job.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Import'}
              examples:
                example: {$ref: '#/components/examples/Import'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/keys:
    post:
      operationId: createKey
      tags: [Keys]
      summary: Create a key
      description: |
        Needs the role `admin`. Only this reply holds the key, since only its hash is stored.
        So it cannot be replayed: after a lost reply, revoke the name and create it again.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/KeyRequest'}
            example: {name: platform, roles: [service]}
      responses:
        '201':
          description: The key, shown once.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Key'}
              examples:
                example: {$ref: '#/components/examples/CreatedKey'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/KeyNameTaken'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: listKeys
      tags: [Keys]
      summary: List the keys
      description: Needs the role `admin`. Revoked and expired keys are among them.
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/KeyList'}
              examples:
                example: {$ref: '#/components/examples/KeyList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/keys/{name}/revoke:
    post:
      operationId: revokeKey
      tags: [Keys]
      summary: Revoke a key
      description: Needs the role `admin`. Every instance refuses the key within 5 seconds. Revoking it again changes nothing.
      parameters:
        - name: name
          in: path
          required: true
          description: The key's name.
          schema: {type: string}
          example: platform
      responses:
        '200':
          description: The revoked key.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Key'}
              examples:
                example: {$ref: '#/components/examples/RevokedKey'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/learners/{id}/export:
    get:
      operationId: exportLearner
      tags: [Privacy]
      summary: Export what is held about a learner
      description: For the learner, or the role `admin`. Anyone else gets a 404. Over 5,000 records of one kind get a 422.
      parameters:
        - $ref: '#/components/parameters/LearnerPathID'
      responses:
        '200':
          description: Everything that is held.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/LearnerExport'}
              examples:
                example: {$ref: '#/components/examples/LearnerExport'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/learners/{id}/erase:
    post:
      operationId: eraseLearner
      tags: [Privacy]
      summary: Erase a learner's personal data
      description: |
        Needs the role `admin`. Removes the learner's email, phone, card tokens and all free
        text from every collection and cache. Amounts, ids and idempotency keys stay, so the
        books add up and an old retry still replays.

        An unpaid order by card, or one that the provider has yet to answer, is cancelled,
        since it cannot go on without what is erased. While an import runs, or the cache is
        down, the answer is 503: send the request again with the same key.
      parameters:
        - $ref: '#/components/parameters/LearnerPathID'
        - name: Idempotency-Key
          in: header
          required: true
          description: A UUID, kept for ever for each user. A retry keeps it, and any other request needs another.
          schema: {type: string}
          example: 0e2304e7-4c79-45a9-8260-6d45161dd37a
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/EraseRequest'}
            example: {reason: Asked for in writing}
      responses:
        '200':
          description: The erasure, which is complete.
          headers:
            X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Erasure'}
              examples:
                example: {$ref: '#/components/examples/Erasure'}
        '400': {$ref: '#/components/responses/BadKeyOrBody'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '409': {$ref: '#/components/responses/NotApplicable'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/KeyedRequestRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /webhooks/whatsapp:
    post:
      operationId: receiveWhatsApp
      tags: [Webhooks]
      summary: Receive WhatsApp's message statuses
      description: The header `X-Hub-Signature-256` is checked on the raw bytes, in place of a token. It is a 404 while WhatsApp is not configured.
      security: []
      requestBody:
        required: true
        content:
          '*/*':
            schema: {type: string, format: binary}
            example: '{"object":"whatsapp_business_account","entry":[{"changes":[{"field":"messages","value":{"statuses":[{"id":"wamid.HBgNNjI4","status":"delivered","timestamp":"1768467600"}]}}]}]}'
      responses:
        '200':
          description: Recorded, seen before, or about a message that is not Sekali's.
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/InvalidSignature'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: verifyWhatsApp
      tags: [Webhooks]
      summary: Answer WhatsApp's subscription check
      description: Meta calls this once, when the webhook is set up. Other parameters are ignored.
      security: []
      parameters:
        - name: hub.mode
          in: query
          description: Always `subscribe`.
          schema: {type: string}
        - name: hub.verify_token
          in: query
          description: Must equal `SEKALI_WHATSAPP_VERIFY_TOKEN`.
          schema: {type: string}
        - name: hub.challenge
          in: query
          description: The text to send back.
          schema: {type: string}
      responses:
        '200':
          description: The challenge.
          content:
            text/plain:
              schema: {type: string}
              example: '1158201444'
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '500': {$ref: '#/components/responses/InternalError'}

  /webhooks/{provider}:
    post:
      operationId: receiveWebhook
      tags: [Webhooks]
      summary: Receive a provider's event
      description: |
        The provider's own proof is checked on the raw bytes, in place of a token.
        Any content type and any query string are taken. An event is stored
        before the 200, and its status is then fetched from the provider, unless
        it only announces a sum that is already recorded.
      security: []
      parameters:
        - name: provider
          in: path
          required: true
          description: "`midtrans`, `xendit` or `stripe`. One that is not configured is a 404."
          schema: {type: string}
      requestBody:
        required: true
        content:
          '*/*':
            schema: {type: string, format: binary}
            examples:
              stripe:
                summary: Part of a Stripe event
                value: '{"id":"evt_1Qh2","type":"payment_intent.succeeded","data":{"object":{"id":"pi_3Qh2","object":"payment_intent"}}}'
      responses:
        '200':
          description: Stored, seen before, or about an order that is not Sekali's.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/WebhookReceipt'}
              examples:
                webhookReceipt: {$ref: '#/components/examples/WebhookReceipt'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/InvalidSignature'}
        '404': {$ref: '#/components/responses/NotFound'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses:
    get:
      operationId: listCourses
      tags: [Courses]
      summary: List courses
      description: "Needs no token. Only staff are shown the courses that have `listed: false`."
      security: []
      parameters:
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: One page of courses.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/CourseList'}
              examples:
                courseList: {$ref: '#/components/examples/CourseList'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses/{id}:
    parameters:
      - $ref: '#/components/parameters/CourseID'
    put:
      operationId: putCourse
      tags: [Courses]
      summary: Create or replace a course
      description: |
        Needs the role `admin`. Left out, `currency`, `seats`, `on_sale` and `repurchase` return
        to their defaults. Every other term stays as it is, also when it is `null`: clear it
        with `PATCH`, or with an empty list. A course that was read can be sent back. Seats
        already taken stay taken, and orders keep their terms.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/CourseRequest'}
            example:
              title: Go Basics
              price_cents: 25000000
      responses:
        '200':
          description: Replaced.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Course'}
              examples:
                course: {$ref: '#/components/examples/Course'}
        '201':
          description: Created.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Course'}
              examples:
                course: {$ref: '#/components/examples/Course'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '412': {$ref: '#/components/responses/PreconditionFailed'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    patch:
      operationId: patchCourse
      tags: [Courses]
      summary: Change some of a course's terms
      description: |
        Needs the role `admin`. The body is a JSON merge patch, which may also be labelled
        `application/json`. `null` returns a term to its default, and a list is replaced whole.
      parameters:
        - $ref: '#/components/parameters/IfMatch'
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: '#/components/schemas/CoursePatch'}
            example:
              listed: true
      responses:
        '200':
          description: The course as it now is.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Course'}
              examples:
                course: {$ref: '#/components/examples/Course'}
        '400': {$ref: '#/components/responses/MalformedRequest'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '412': {$ref: '#/components/responses/PreconditionFailed'}
        '413': {$ref: '#/components/responses/BodyTooLarge'}
        '415': {$ref: '#/components/responses/UnsupportedMediaType'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}
    get:
      operationId: getCourse
      tags: [Courses]
      summary: Read a course
      description: Needs no token. An admin's adds `history`.
      security: []
      responses:
        '200':
          description: The course.
          headers:
            ETag: {$ref: '#/components/headers/ETag'}
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Course'}
              examples:
                course: {$ref: '#/components/examples/Course'}
        '404': {$ref: '#/components/responses/NotFound'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses/{id}/quote:
    get:
      operationId: getQuote
      tags: [Courses]
      summary: Get the total to pay
      description: Show this total to the learner, then send it as `amount_cents` when enrolling.
      parameters:
        - $ref: '#/components/parameters/CourseID'
        - name: voucher_code
          in: query
          description: A voucher to apply. One that cannot be used is a 422, and too many unknown codes are a 429.
          schema: {type: string}
      responses:
        '200':
          description: The total.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Quote'}
              examples:
                quote: {$ref: '#/components/examples/Quote'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '404': {$ref: '#/components/responses/NotFound'}
        '409': {$ref: '#/components/responses/Conflict'}
        '422': {$ref: '#/components/responses/QuoteRejected'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/courses/{id}/access:
    get:
      operationId: getAccess
      tags: [Courses]
      summary: Check access to a course
      description: Answers for the token's `sub`. Staff and `service` may ask about any learner.
      parameters:
        - $ref: '#/components/parameters/CourseID'
        - $ref: '#/components/parameters/LearnerID'
      responses:
        '200':
          description: Whether any of the learner's enrollments opens the course now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Access'}
              examples:
                access: {$ref: '#/components/examples/Access'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /api/access:
    get:
      operationId: listAccess
      tags: [Courses]
      summary: List who has what now
      description: Needs the role `service`, or a staff role. There is one row for each learner and course, however many enrollments open it.
      parameters:
        - name: learner_id
          in: query
          description: Only this learner's courses.
          schema: {type: string, maxLength: 255}
        - name: course_id
          in: query
          description: Only this course's learners.
          schema: {type: string}
        - $ref: '#/components/parameters/Limit'
        - $ref: '#/components/parameters/Cursor'
      responses:
        '200':
          description: A page.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/AccessList'}
              examples:
                example: {$ref: '#/components/examples/AccessList'}
        '401': {$ref: '#/components/responses/Unauthenticated'}
        '403': {$ref: '#/components/responses/Forbidden'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '429': {$ref: '#/components/responses/RateLimited'}
        '500': {$ref: '#/components/responses/InternalError'}
        '503': {$ref: '#/components/responses/Unavailable'}

  /healthz:
    get:
      operationId: getHealth
      tags: [Operations]
      summary: Liveness
      description: Answers while the process serves HTTP, whatever the state of MongoDB.
      security: []
      responses:
        '200':
          description: The process is alive.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Health'}
              examples:
                healthy: {$ref: '#/components/examples/Healthy'}
        '422': {$ref: '#/components/responses/ValidationFailed'}

  /readyz:
    get:
      operationId: getReadiness
      tags: [Operations]
      summary: Readiness
      description: Answers 200 while MongoDB can be reached.
      security: []
      responses:
        '200':
          description: Ready for traffic.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Health'}
              examples:
                healthy: {$ref: '#/components/examples/Healthy'}
        '422': {$ref: '#/components/responses/ValidationFailed'}
        '503': {$ref: '#/components/responses/Unavailable'}

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: A JWT from your identity provider, with `sub` and `exp`, or a key for staff or a service.

  parameters:
    EnrollmentID:
      name: id
      in: path
      required: true
      description: The enrollment's id.
      schema: {type: string}
    # The other routes spell this out, because each needs an example of its own:
    # one user's key serves one request.
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      required: true
      description: |
        A 36-character UUID in any letter case, bare or in double quotes. It is kept
        for ever, for each user. A retry gets the first answer byte for byte while
        that is stored, 24 hours by default, and the record as it stands after that.
      schema: {type: string}
      example: 146e191d-05af-4860-b744-3bc4c0ddd730
    IfMatch:
      name: If-Match
      in: header
      description: The `ETag` of the course as it was read. If its terms have changed since, nothing is stored.
      schema: {type: string}
    CourseID:
      name: id
      in: path
      required: true
      description: The course's id, chosen by the business.
      schema: {type: string}
      example: go-basics
    Account:
      name: account
      in: path
      required: true
      description: The wallet's account number.
      schema: {type: string}
    VoucherCode:
      name: code
      in: path
      required: true
      description: The voucher's code, in any letter case.
      schema: {type: string}
      example: HEMAT50
    NotificationID:
      name: id
      in: path
      required: true
      description: The id of the message or event.
      schema: {type: string}
    ReconciliationID:
      name: id
      in: path
      required: true
      description: The reconciliation's id.
      schema: {type: string}
    DifferenceID:
      name: id
      in: path
      required: true
      description: The difference's id.
      schema: {type: string}
    DifferencesOnly:
      name: status
      in: query
      description: Only those in this status.
      schema: {$ref: '#/components/schemas/DifferenceStatus'}
    LearnerID:
      name: learner_id
      in: query
      description: The learner to ask about. Naming anyone but yourself needs a role.
      schema: {type: string, maxLength: 255}
    LearnerPathID:
      name: id
      in: path
      required: true
      description: The learner's id.
      schema: {type: string, maxLength: 255}
      example: learner-1
    From:
      name: from
      in: query
      description: The first day, such as `2027-01-01`, in the business's time zone, or an RFC 3339 time.
      schema: {type: string}
    To:
      name: to
      in: query
      description: The last day, such as `2027-01-31`, which is included, or an RFC 3339 time.
      schema: {type: string}
    Basis:
      name: basis
      in: query
      description: |
        Which time puts a movement in a period, and in order.
        - `occurred`: when the money moved. A sum that is learned of late can join a month that has ended.
        - `recorded`: when Sekali learned of it. A past month's rows never change.
      schema: {type: string, enum: [occurred, recorded], default: occurred}
    Limit:
      name: limit
      in: query
      description: The most items on a page.
      schema: {type: integer, minimum: 1, maximum: 100, default: 20}
    Cursor:
      name: cursor
      in: query
      description: The `next_cursor` of the page before.
      schema: {type: string}

  headers:
    ETag:
      description: The version of the course's terms, for `If-Match`. A sale does not change it.
      schema: {type: string}
    Location:
      description: The path where the record can be read.
      schema: {type: string}
    Replay:
      description: Present when the key had been seen before.
      schema: {type: string, enum: ['true']}
    RetryAfter:
      description: Seconds to wait before asking again.
      schema: {type: integer}

  # `make generate` derives the server's checks from the limits of each request's
  # schema. `x-validate` adds those that the schema does not state.
  schemas:
    EnrollmentRequest:
      type: object
      additionalProperties: false
      required: [course_id, amount_cents]
      properties:
        course_id:
          type: string
        amount_cents:
          type: integer
          format: int64
          minimum: 0
          maximum: 1000000000000
          description: The total that the learner saw and agreed to. It must equal the server's price.
        idempotency_key:
          type: string
          description: A 36-character UUID in any letter case, not the nil UUID. Required unless the `Idempotency-Key` header is sent.
          x-validate: idempotency_key
        voucher_code:
          type: string
          maxLength: 64
        payment_method: {$ref: '#/components/schemas/PaymentMethod'}
        replaces:
          type: string
          maxLength: 64
          description: The id of the learner's own unpaid order for this course, which this one replaces. Send its `voucher_code` again to keep the discount.
        renews:
          type: string
          maxLength: 64
          description: The id of the learner's latest enrollment that opens this course, whose timed access this one extends. A course that is bought once needs it. With `replaces`, it is taken from that order.
        phone:
          type: string
          description: Where to send a WhatsApp receipt. Without `whatsapp_opt_in` it is neither checked nor stored.
          x-validate: 'required_if=WhatsappOptIn true'
        whatsapp_opt_in:
          type: boolean
          description: The learner agreed to a receipt on WhatsApp. It needs `phone`.

    PaymentMethod:
      type: object
      description: How to pay. Left out, it means the provider's hosted page.
      additionalProperties: false
      required: [type]
      properties:
        type:
          type: string
          enum: [card, qris, virtual_account, ewallet, balance, hosted]
        token:
          type: string
          maxLength: 512
          description: The provider's card token. For `card` only, which needs it.
          x-validate: 'required_if=Type card,excluded_unless=Type card,text'
        bank:
          type: string
          maxLength: 32
          description: A bank such as `bca`, in any letter case. For `virtual_account` only, which needs it.
          x-validate: 'required_if=Type virtual_account,excluded_unless=Type virtual_account,text'
        wallet:
          type: string
          maxLength: 32
          description: A wallet such as `gopay`, in any letter case. For `ewallet` only, which needs it.
          x-validate: 'required_if=Type ewallet,excluded_unless=Type ewallet,text'

    Enrollment:
      type: object
      required: [id, learner_id, course_id, amount_cents, currency, amount_display, idempotency_key, payment_status, payment_method, access, refunded_cents, refunds, paid_at, created_at]
      properties:
        id: {type: string}
        learner_id: {type: string}
        course_id: {type: string}
        amount_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string, description: The amount as a buyer reads it.}
        voucher_code: {type: string, description: "The voucher that was applied, if any."}
        discount_cents: {type: integer, format: int64, description: What the voucher took off. Absent when that is nothing.}
        idempotency_key: {type: string, description: In lower case.}
        payment_status: {$ref: '#/components/schemas/PaymentStatus'}
        payment_method: {$ref: '#/components/schemas/ChosenMethod'}
        channel:
          type: string
          description: How the payment was really made, such as `card`, `qris`, `bca_va` or `gopay`. The list is open. Absent until money arrives, and on older payments.
        failure_code:
          type: string
          description: Why a `failed` payment failed, such as `payment_declined`, `insufficient_funds` or `payment_method_unavailable`.
        next_action: {$ref: '#/components/schemas/NextAction'}
        expires_at:
          type: string
          format: date-time
          description: The end of the time to pay and of the hold on the seat. Present while `pending`.
        access: {type: boolean, description: Whether this enrollment opens the course now.}
        access_days: {type: integer, format: int64, description: "The days that it gives, if access is timed."}
        access_until: {type: string, format: date-time, description: When its timed access is over. Absent until it is paid.}
        includes:
          type: array
          description: A bundle's parts, as they were when the order was opened.
          items: {$ref: '#/components/schemas/Part'}
        renews: {type: string, description: "The enrollment that the request named, if any."}
        replaces: {type: string, description: "The order that this one replaced, if any."}
        replaced_by: {type: string, description: "The order that replaced this one, if any."}
        provider: {type: string, description: "The provider that the payment began with, `offline` or `import`. Absent when there was nothing to pay."}
        provider_reference: {type: string, description: "Sekali's name for the order, as the provider's dashboard shows it, an offline payment's `reference` or an imported `order_id`."}
        refunded_cents: {type: integer, format: int64, description: The sum of the refunds that succeeded.}
        refunds:
          type: array
          items: {$ref: '#/components/schemas/Refund'}
        paid_at: {type: string, format: date-time, nullable: true}
        created_at: {type: string, format: date-time}
        email: {type: string, description: "Staff only. From the buyer's token."}
        provider_id: {type: string, description: "Staff only. The provider's own id for the payment, once it is known."}
        flags:
          type: array
          description: Staff only. What needs a person.
          items: {$ref: '#/components/schemas/Flag'}
        movements:
          type: array
          description: Staff only. Every sum that changed hands, in the order it was recorded.
          items: {$ref: '#/components/schemas/Movement'}
        history:
          type: array
          description: Staff only. What happened, oldest first.
          items: {$ref: '#/components/schemas/Event'}

    Part:
      type: object
      required: [course_id, access]
      properties:
        course_id: {type: string}
        access: {type: boolean, description: Whether this enrollment opens the part now.}
        access_days: {type: integer, format: int64}
        access_until: {type: string, format: date-time}

    Flag:
      type: object
      required: [reason, at]
      properties:
        reason:
          type: string
          enum: [unresolved, amount_mismatch, refund_due, refund_unresolved, refund_failed, over_refunded, reinstated]
        at: {type: string, format: date-time}
        enrollment_id: {type: string, description: "For `refund_due` on a purchase that was paid twice: the order that was paid first."}

    Movement:
      type: object
      required: [kind, id, amount_cents, currency, amount_display, at]
      properties:
        kind:
          type: string
          enum: [payment, refund, reversal, refund_returned, reversal_returned]
        id: {type: string, description: "The provider's id for the sum, or the refund's id for a manual refund."}
        amount_cents: {type: integer, format: int64, description: Negative for money going out.}
        currency: {type: string}
        amount_display: {type: string}
        channel: {type: string, description: "The channel of the payment that the sum belongs to, if it is known."}
        at: {type: string, format: date-time}

    Event:
      type: object
      required: [at, what, by]
      properties:
        at: {type: string, format: date-time}
        what: {type: string, description: "A payment status, a flag's reason or a step such as `refund_requested`. For a course, `created` or the term that changed."}
        by: {type: string, description: "A user's id, `provider` or `system`."}
        detail: {type: string, description: For people to read. Its wording may change.}

    RefundRequest:
      type: object
      additionalProperties: false
      properties:
        amount_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
          description: Left out, it means all that is left. `null`, `""` and 0 are refused, so that a blank form never refunds everything.
        reason:
          type: string
          maxLength: 250
          description: One line, seen by staff and the provider. A manual refund needs it.
          x-validate: 'required_if=Manual true,text'
        manual:
          type: boolean
          description: Records money that was sent back outside the provider, which is not called.

    Refund:
      type: object
      required: [id, enrollment_id, amount_cents, currency, amount_display, status, manual, created_at, completed_at]
      properties:
        id: {type: string}
        enrollment_id: {type: string}
        amount_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string}
        status:
          type: string
          enum: [pending, succeeded, failed]
        manual: {type: boolean}
        created_at: {type: string, format: date-time}
        completed_at: {type: string, format: date-time, nullable: true, description: Null while pending.}
        reason: {type: string, description: Staff only.}
        by: {type: string, description: "Staff only. The user who asked, or `provider` for a refund made in its dashboard."}
        idempotency_key: {type: string, description: Staff only.}
        failure_reason: {type: string, description: "Staff only. The provider's code for a failure."}

    ReasonRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason:
          type: string
          maxLength: 250
          description: One line that says why. Staff see it beside your id.
          x-validate: text

    GrantRequest:
      type: object
      additionalProperties: false
      required: [learner_id, reason]
      properties:
        learner_id:
          type: string
          maxLength: 255
          description: The `sub` of the learner's tokens.
          x-validate: text
        reason:
          type: string
          maxLength: 250
          description: One line that says why. Staff see it beside your id.
          x-validate: text
        access_until:
          type: string
          description: A date, which lasts to its end in the business's zone, or an RFC 3339 time. It holds for a bundle's parts too. Left out, the course's `access_days` apply.

    MoveAccessRequest:
      type: object
      additionalProperties: false
      required: [access_until, reason]
      properties:
        access_until:
          type: string
          description: A date, which lasts to its end in the business's zone, or an RFC 3339 time. It must be in the future.
        course_id:
          type: string
          maxLength: 128
          description: One part of a bundle, to move that alone.
        reason:
          type: string
          maxLength: 250
          description: One line that says why. Staff see it beside your id.
          x-validate: text

    OfflinePaymentRequest:
      type: object
      additionalProperties: false
      required: [learner_id, amount_cents, reference]
      properties:
        learner_id:
          type: string
          maxLength: 255
          description: The `sub` of the learner's tokens.
          x-validate: text
        amount_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
          description: What came for this learner and course. It need not be the price.
        reference:
          type: string
          maxLength: 100
          description: The bank's or the invoice's number. It is kept for ever, so put no name in it. Letter case and spaces do not make it another.
          x-validate: text
        paid_at:
          type: string
          description: When the money came, as a date or an RFC 3339 time. The default is now. It dates the movement; timed access counts from today.
        renews:
          type: string
          maxLength: 64
          description: As in an order.

    ResolveRequest:
      type: object
      additionalProperties: false
      required: [flag, reason]
      properties:
        flag:
          type: string
          description: The flag's `reason`, such as `refund_due`.
          x-validate: 'oneof=unresolved amount_mismatch refund_due refund_unresolved refund_failed over_refunded reinstated'
        reason:
          type: string
          maxLength: 250
          description: One line that says why. Staff see it beside your id.
          x-validate: text
        refund_id:
          type: string
          description: The pending refund. For `refund_unresolved` only, which needs it.
          x-validate: 'required_if=Flag refund_unresolved,excluded_unless=Flag refund_unresolved,max=64'
        refund_status:
          type: string
          description: "`succeeded` or `failed`, as the provider's dashboard shows it. For `refund_unresolved` only, which needs it."
          x-validate: 'required_if=Flag refund_unresolved,excluded_unless=Flag refund_unresolved,oneof=succeeded failed'
        provider_refund_id:
          type: string
          maxLength: 255
          description: The provider's id for a refund that succeeded, exactly as it gives it. It keeps a later webhook from counting the refund again.
          x-validate: 'required_if=RefundStatus succeeded,excluded_unless=RefundStatus succeeded,text'

    WebhookReceipt:
      type: object
      required: [duplicate]
      properties:
        duplicate: {type: boolean, description: Whether the event or the payment that it announces had been stored before.}

    PaymentStatus:
      type: string
      enum: [pending, paid, failed, expired, cancelled, partially_refunded, refunded, reversed]

    ChosenMethod:
      type: object
      required: [type]
      properties:
        type:
          type: string
          description: The `type` that was sent, `hosted` if none was, `grant` for access granted by hand, or `import`.

    NextAction:
      type: object
      description: What the payer must do. Present only while there is something to do.
      required: [type]
      properties:
        type:
          type: string
          enum: [redirect, qr_code, virtual_account, deep_link]
        url: {type: string, description: The page or the app link to open.}
        qr_string: {type: string, description: The text to draw as a QR code.}
        bank: {type: string}
        account_number: {type: string}
        biller_code: {type: string, description: Goes with the account number where the bank asks for both.}

    EnrollmentList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Enrollment'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    CourseRequest:
      type: object
      additionalProperties: false
      required: [title, price_cents]
      properties:
        title:
          type: string
          maxLength: 200
          x-validate: text
        price_cents:
          type: integer
          format: int64
          minimum: 0
          maximum: 1000000000000
          description: 0 makes the course free. An IDR price is a multiple of 100.
        currency:
          type: string
          description: An ISO 4217 code in any letter case. The default is `IDR`.
        seats:
          type: integer
          format: int64
          nullable: true
          minimum: 0
          maximum: 1000000000
          description: Left out, seats are unlimited.
        on_sale:
          type: boolean
          description: The default is true.
        repurchase:
          type: string
          enum: [allowed, once]
          description: With `allowed`, the default, a second key is a second purchase.
        includes:
          type: array
          nullable: true
          maxItems: 50
          description: The ids of the other courses that this one gives, which makes it a bundle. None may be a bundle.
          items: {type: string}
        access_days:
          type: integer
          format: int64
          nullable: true
          minimum: 1
          maximum: 36500
          description: Access lasts to the end of the day that is this many after the day of payment. The default is for ever.
        prices:
          type: array
          nullable: true
          maxItems: 20
          description: Prices by date, earliest first. The first whose `until` has not passed applies, and after the last, `price_cents`.
          items: {$ref: '#/components/schemas/PriceRequest'}
        sale_from:
          type: string
          nullable: true
          description: When sales open, as a date in the business's zone or an RFC 3339 time.
        sale_until:
          type: string
          nullable: true
          description: The last day of sales, or their last second as an RFC 3339 time.
        listed:
          type: boolean
          nullable: true
          description: With false the public list leaves the course out, though its id still sells. The default is true.
        id: {type: string, description: Ignored.}
        amount_display: {type: string, description: Ignored.}
        current_price_cents: {type: integer, format: int64, description: Ignored.}
        current_price_display: {type: string, description: Ignored.}
        seats_left: {type: integer, format: int64, nullable: true, description: Ignored.}
        history: {type: array, items: {type: object}, description: Ignored.}

    CoursePatch:
      type: object
      description: Any fields of `CourseRequest`, with the same limits.
      properties:
        title: {type: string}
        price_cents: {type: integer, format: int64}
        currency: {type: string}
        seats: {type: integer, format: int64, nullable: true}
        on_sale: {type: boolean}
        repurchase: {type: string, enum: [allowed, once]}
        includes: {type: array, nullable: true, items: {type: string}}
        access_days: {type: integer, format: int64, nullable: true}
        prices: {type: array, nullable: true, items: {$ref: '#/components/schemas/PriceRequest'}}
        sale_from: {type: string, nullable: true}
        sale_until: {type: string, nullable: true}
        listed: {type: boolean}

    PriceRequest:
      type: object
      additionalProperties: false
      required: [price_cents, until]
      properties:
        price_cents: {type: integer, format: int64, minimum: 0, maximum: 1000000000000}
        until:
          type: string
          description: The price's last day in the business's zone, or its last second as an RFC 3339 time.

    Price:
      type: object
      required: [price_cents, until]
      properties:
        price_cents: {type: integer, format: int64}
        until: {type: string, format: date-time, description: The last second at which it applies.}

    Course:
      type: object
      required: [id, title, price_cents, currency, amount_display, seats, seats_left, on_sale, repurchase, current_price_cents, current_price_display, includes, access_days, prices, sale_from, sale_until, listed]
      properties:
        id: {type: string}
        title: {type: string}
        price_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string, description: '`price_cents` as a buyer reads it.'}
        current_price_cents: {type: integer, format: int64, description: "What an order costs now, by `prices`."}
        current_price_display: {type: string}
        seats: {type: integer, format: int64, nullable: true, description: Null when unlimited.}
        seats_left: {type: integer, format: int64, nullable: true, description: Null when unlimited. A pending payment holds a seat. A bundle's parts have their own.}
        on_sale: {type: boolean}
        repurchase:
          type: string
          enum: [allowed, once]
        includes: {type: array, items: {type: string}, description: Empty unless the course is a bundle.}
        access_days: {type: integer, format: int64, nullable: true, description: Null when access is for ever.}
        prices: {type: array, items: {$ref: '#/components/schemas/Price'}}
        sale_from: {type: string, format: date-time, nullable: true}
        sale_until: {type: string, format: date-time, nullable: true, description: The last second of sales.}
        listed: {type: boolean}
        history:
          type: array
          description: Only for an admin who reads this one course. The latest 100 changes, oldest first.
          items: {$ref: '#/components/schemas/Event'}

    CourseList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Course'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    Quote:
      type: object
      required: [course_id, price_cents, price_display, discount_cents, discount_display, amount_cents, currency, amount_display]
      properties:
        course_id: {type: string}
        price_cents: {type: integer, format: int64, description: "The current price, before any voucher."}
        price_display: {type: string}
        voucher_code: {type: string, description: "The voucher that was applied, if any."}
        discount_cents: {type: integer, format: int64}
        discount_display: {type: string}
        amount_cents: {type: integer, format: int64, description: The total to pay.}
        currency: {type: string}
        amount_display: {type: string}

    Wallet:
      type: object
      required: [account, balance_cents, currency, amount_display]
      properties:
        account: {type: string, description: The number that others send to.}
        balance_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string, description: The balance as a buyer reads it.}
        learner_id: {type: string, description: Whose wallet it is. Only on the routes for staff.}

    WalletList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Wallet'}
        next_cursor: {type: string, nullable: true, description: "Always null, since a learner has one wallet at most."}

    WalletEntry:
      type: object
      required: [id, kind, amount_cents, currency, amount_display, balance_after_cents, created_at]
      properties:
        id: {type: string}
        kind: {type: string, description: "`credit`, `debit`, `transfer`, `purchase` or `refund`."}
        amount_cents: {type: integer, format: int64, description: Negative for money going out.}
        currency: {type: string}
        amount_display: {type: string}
        balance_after_cents: {type: integer, format: int64}
        counterparty: {type: string, description: The other account of a transfer.}
        notes: {type: string}
        by: {type: string, description: The user who made a credit or a debit. Only on the route for staff.}
        created_at: {type: string, format: date-time}

    WalletEntryList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/WalletEntry'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    CreditRequest:
      type: object
      additionalProperties: false
      required: [amount_cents, reason]
      properties:
        amount_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
          description: In IDR, so a multiple of 100.
        reason:
          type: string
          maxLength: 250
          description: One line that says where the money came from.
          x-validate: text

    DebitRequest:
      type: object
      additionalProperties: false
      required: [amount_cents, reason]
      properties:
        amount_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
          description: What to take, as a positive amount. In IDR, so a multiple of 100.
        reason:
          type: string
          maxLength: 250
          description: One line that says what is being put right. The learner sees it.
          x-validate: text

    TransferRequest:
      type: object
      additionalProperties: false
      required: [recipient_account, amount_cents]
      properties:
        recipient_account:
          type: string
          maxLength: 64
          description: The `account` of another wallet. Spaces and hyphens in it are ignored.
        amount_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
          description: In IDR, so a multiple of 100.
        notes:
          type: string
          maxLength: 250
          description: One line, seen by both sides.
          x-validate: text

    Posting:
      type: object
      description: One movement of balance.
      required: [id, kind, recipient_account, amount_cents, currency, amount_display, created_at]
      properties:
        id: {type: string}
        kind: {type: string, description: "`credit` or `transfer`."}
        sender_account: {type: string, description: Absent for a credit.}
        recipient_account: {type: string}
        amount_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string}
        notes: {type: string, description: "A transfer's notes, or a credit's reason."}
        created_at: {type: string, format: date-time}

    Debit:
      type: object
      description: A sum that finance took from a wallet.
      required: [id, kind, sender_account, amount_cents, currency, amount_display, notes, created_at]
      properties:
        id: {type: string}
        kind: {type: string, description: "`debit`."}
        sender_account: {type: string, description: The wallet that it was taken from.}
        amount_cents: {type: integer, format: int64}
        currency: {type: string}
        amount_display: {type: string}
        notes: {type: string, description: The reason.}
        created_at: {type: string, format: date-time}

    Summary:
      type: object
      required: [from, to, basis, currencies, wallets]
      properties:
        from: {type: string, format: date-time, description: The period's first second.}
        to: {type: string, format: date-time, description: The period's last second.}
        basis: {type: string, description: "`occurred` or `recorded`."}
        currencies:
          type: array
          description: Each currency that has a movement or a fee in the period, in the order of their codes.
          items: {$ref: '#/components/schemas/CurrencySummary'}
        wallets: {$ref: '#/components/schemas/WalletSummary'}

    CurrencySummary:
      type: object
      description: Each list adds up to `total`, is in the order of its own field, and has no empty lines.
      required: [currency, total, by_day, by_course, by_provider, by_channel]
      properties:
        currency: {type: string}
        total: {$ref: '#/components/schemas/SummaryLine'}
        by_day:
          type: array
          description: Lines with `day`.
          items: {$ref: '#/components/schemas/SummaryLine'}
        by_course:
          type: array
          description: Lines with `course_id`.
          items: {$ref: '#/components/schemas/SummaryLine'}
        by_provider:
          type: array
          description: Lines with `provider`.
          items: {$ref: '#/components/schemas/SummaryLine'}
        by_channel:
          type: array
          description: Lines with `channel`, and one without it for movements whose channel is not known.
          items: {$ref: '#/components/schemas/SummaryLine'}

    SummaryLine:
      type: object
      description: Net is sales, less discounts, refunds and reversals, plus what was returned.
      required: [sales_cents, discounts_cents, refunds_cents, reversals_cents, returned_cents, net_cents, fees_cents, movements, movements_without_fee]
      properties:
        day: {type: string, description: "A date such as `2027-01-31`, in the business's time zone."}
        course_id: {type: string}
        provider: {type: string}
        channel: {type: string}
        sales_cents: {type: integer, format: int64, description: Payments before their discounts.}
        discounts_cents: {type: integer, format: int64, description: "What vouchers took off those payments. A free enrollment is no movement, so it is in neither."}
        refunds_cents: {type: integer, format: int64, description: "Refunds, manual ones included."}
        reversals_cents: {type: integer, format: int64, description: Chargebacks and banks' reversals.}
        returned_cents: {type: integer, format: int64, description: Refunds and reversals that were undone.}
        net_cents: {type: integer, format: int64, description: "The sum of the report's `amount_cents`, before fees."}
        fees_cents: {type: integer, format: int64, description: "What providers kept in this currency, whatever the sale's was. It grows as movements are reconciled, on either basis."}
        movements: {type: integer, format: int64, description: How many rows the report has.}
        movements_without_fee: {type: integer, format: int64, description: "How many of them no statement has given a fee yet. A wallet's payments and refunds, and manual refunds, have none to give and are not counted."}

    WalletSummary:
      type: object
      description: |
        What the business owes its learners, in IDR, and the same on either basis. Closing
        is opening, plus credited and refunded, less debited and spent. Transfers cancel out.
      required: [opening_cents, credited_cents, debited_cents, spent_cents, refunded_cents, closing_cents]
      properties:
        opening_cents: {type: integer, format: int64, description: The sum of all balances when the period began.}
        credited_cents: {type: integer, format: int64, description: Added by finance.}
        debited_cents: {type: integer, format: int64, description: Taken by finance.}
        spent_cents: {type: integer, format: int64, description: Paid for courses.}
        refunded_cents: {type: integer, format: int64, description: Refunded to wallets.}
        closing_cents: {type: integer, format: int64, description: The sum of all balances when the period ended.}

    VoucherRequest:
      type: object
      description: Give `percent_off` or `amount_off_cents`, not both.
      additionalProperties: false
      properties:
        code:
          type: string
          maxLength: 64
          description: Stored in upper case. Left out, one is generated. Not for bulk.
        count:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000
          description: How many to issue. The bulk route needs 2 or more, and the other takes only 1.
          # Each route allows a part of this range, and its refusal says which.
          x-validate: '-'
        percent_off:
          type: integer
          format: int64
          minimum: 1
          maximum: 100
        amount_off_cents:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000000
        currency:
          type: string
          description: The ISO 4217 code of `amount_off_cents`, in any letter case. The default is `IDR`.
        course_ids:
          type: array
          description: Left out or empty, the voucher is good for every course.
          items: {type: string}
        valid_from:
          type: string
          description: An RFC 3339 time, or a date, which means the start of that day in the business's time zone.
        valid_until:
          type: string
          description: An RFC 3339 time, or a date, which means the end of that day in the business's time zone.
        max_uses:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000
          description: For all learners together. Left out, there is no limit; 0 is refused.
        max_uses_per_learner:
          type: integer
          format: int64
          minimum: 1
          maximum: 1000000000
          description: For each learner. Left out, there is no limit; 0 is refused.

    Voucher:
      type: object
      required: [code, course_ids, valid_from, valid_until, max_uses, max_uses_per_learner, uses, created_at, withdrawn_at]
      properties:
        code: {type: string}
        percent_off: {type: integer, format: int64}
        amount_off_cents: {type: integer, format: int64}
        currency: {type: string, description: Present with `amount_off_cents`.}
        amount_display: {type: string, description: Present with `amount_off_cents`.}
        course_ids:
          type: array
          description: Empty for every course.
          items: {type: string}
        valid_from: {type: string, format: date-time, nullable: true}
        valid_until: {type: string, format: date-time, nullable: true}
        max_uses: {type: integer, format: int64, nullable: true, description: Null when unlimited.}
        max_uses_per_learner: {type: integer, format: int64, nullable: true, description: Null when unlimited.}
        uses: {type: integer, format: int64, description: A pending payment holds a use.}
        created_at: {type: string, format: date-time}
        withdrawn_at: {type: string, format: date-time, nullable: true}

    VoucherBatch:
      type: object
      required: [data]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Voucher'}

    VoucherList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Voucher'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    NotificationRequest:
      type: object
      additionalProperties: false
      required: [phone, template]
      properties:
        phone:
          type: string
          description: Indonesian unless it starts with another country's code.
        template:
          type: string
          description: The name of a template that Meta has approved.
        language:
          type: string
          description: The template's language, such as `id` or `en_US`. The default is `SEKALI_WHATSAPP_LANGUAGE`.
        parameters:
          type: array
          description: The values of the template's body, in order.
          items: {type: string}
        named_parameters:
          type: object
          description: The values by name, in place of `parameters`, for a body that has `{{course}}` rather than `{{1}}`.
          additionalProperties: {type: string}

    Notification:
      type: object
      description: A WhatsApp message, or an event for the learning platform.
      required: [id, channel, status, attempts, needs_attention, created_at]
      properties:
        id: {type: string}
        channel: {type: string, description: "`whatsapp` or `event`."}
        status: {type: string, description: "`queued`, `unknown`, `sent`, `delivered`, `read` or `failed`. An event is only ever `queued`, `delivered` or `failed`."}
        phone: {type: string, description: In E.164.}
        template: {type: string}
        parameters:
          type: array
          description: What filled the template. Only an export of a learner has them.
          items: {type: string}
        event_type: {type: string}
        enrollment_id: {type: string, description: The enrollment that caused it.}
        failure_reason: {type: string}
        attempts: {type: integer}
        needs_attention: {type: boolean, description: Whether it needs a person.}
        history:
          type: array
          description: What staff did about it, oldest first. The latest 50 are kept.
          items: {$ref: '#/components/schemas/Event'}
        created_at: {type: string, format: date-time}

    NotificationList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Notification'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    JobStatus:
      type: string
      enum: [running, done, failed]

    Progress:
      type: object
      required: [stage, done, total]
      properties:
        stage: {type: string, description: "What the job is doing, or did last. A reconciliation's are `reading`, `matching`, `checking` and `closing`. An import's are `waiting`, `checking` and `storing`."}
        done: {type: integer, format: int64, description: The rows that are dealt with.}
        total: {type: integer, format: int64, description: The rows that have been read.}

    Reconciliation:
      type: object
      required: [id, provider, from, to, status, progress, matched, repaired, differences, foreign, deferred, totals, started_by, created_at, finished_at]
      properties:
        id: {type: string}
        provider: {type: string}
        from: {type: string, description: "A date, or an RFC 3339 time if the period does not start at midnight."}
        to: {type: string, description: "The last date, or the last second."}
        status: {$ref: '#/components/schemas/JobStatus'}
        failure: {type: string, description: "Why it failed or, while it runs, why a step is being tried again. For people to read."}
        progress: {$ref: '#/components/schemas/Progress'}
        matched: {type: integer, format: int64, description: Rows that the records had.}
        repaired: {type: integer, format: int64, description: Rows that the records have since the provider was asked.}
        differences: {type: integer, format: int64, description: "The differences that it found, whether or not they are still open."}
        foreign: {type: integer, format: int64, description: Rows of orders that are not Sekali's.}
        foreign_samples:
          type: array
          description: The ids of up to ten of those.
          items: {type: string}
        deferred:
          type: integer
          format: int64
          description: Recorded sums of the period that the statement lacks, and that the provider may list in the period before or after. They are no difference.
        deferred_samples:
          type: array
          description: The `provider_reference` of up to ten of those.
          items: {type: string}
        totals:
          type: array
          description: What the rows of Sekali's orders come to, in each currency that the provider settles in.
          items: {$ref: '#/components/schemas/StatementTotal'}
        started_by: {type: string, description: "A user's id, or `system` for a daily one."}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}

    StatementTotal:
      type: object
      required: [currency, gross_cents, fees_cents, net_cents]
      properties:
        currency: {type: string}
        gross_cents: {type: integer, format: int64, description: "Payments, less the refunds and chargebacks that have rows."}
        fees_cents: {type: integer, format: int64, nullable: true, description: "The provider's fees and their VAT. Null if the statement has none."}
        net_cents: {type: integer, format: int64, nullable: true, description: Null if the statement has no fees.}

    ReconciliationList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Reconciliation'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    DifferenceStatus:
      type: string
      description: "Finance has `closed` it, or it has `gone` because the records and the provider now agree."
      enum: [open, closed, gone]

    Difference:
      type: object
      required: [id, provider, kind, status, provider_reference, enrollment_id, movement_kind, amount_cents, currency, recorded_cents, detail, history, created_at]
      properties:
        id: {type: string}
        provider: {type: string}
        kind:
          type: string
          description: |
            `unrecorded`: the provider has money for an order of ours, and asking about it did
            not mend the record. `not_at_provider`: a recorded sum that the statement lacks.
            `amount_differs`: both have it, with different amounts.
          enum: [unrecorded, not_at_provider, amount_differs]
        status: {$ref: '#/components/schemas/DifferenceStatus'}
        provider_reference: {type: string, description: The order's id at the provider.}
        enrollment_id: {type: string}
        movement_kind: {type: string, description: "The `kind` of a movement, such as `payment` or `refund`."}
        transaction_id: {type: string, description: "The provider's id for the sum, or else for its payment."}
        amount_cents: {type: integer, format: int64, description: "The statement's amount or, for `not_at_provider`, the recorded one. Negative for money going out."}
        currency: {type: string}
        recorded_cents: {type: integer, format: int64, nullable: true, description: "For `amount_differs`, the recorded amount."}
        detail: {type: string, description: For people to read. Its wording may change.}
        history:
          type: array
          description: "Its `what` is `found`, `gone`, `closed`, `link_confirmed` or `linked`."
          items: {$ref: '#/components/schemas/Event'}
        created_at: {type: string, format: date-time}

    DifferenceList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Difference'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    Access:
      type: object
      required: [access]
      properties:
        access: {type: boolean}
        access_until: {type: string, format: date-time, description: "When access is over, renewals included. Absent if it is for ever, or there is none."}
        enrollment_id: {type: string, description: "The enrollment that lasts until then, for `renews` to name."}

    CourseAccess:
      type: object
      required: [learner_id, course_id]
      properties:
        learner_id: {type: string}
        course_id: {type: string}
        access_until: {type: string, format: date-time, description: Absent if access is for ever.}

    AccessList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/CourseAccess'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    Redelivery:
      type: object
      required: [events]
      properties:
        events: {type: integer, format: int64, description: The events that were made due.}

    Import:
      type: object
      required: [id, status, dry_run, progress, rows, created, unchanged, error_count, errors, started_by, created_at, finished_at]
      properties:
        id: {type: string}
        status: {$ref: '#/components/schemas/JobStatus'}
        failure: {type: string, description: "Why it failed or, while it runs, why a step is being tried again. For people to read."}
        dry_run: {type: boolean}
        progress: {$ref: '#/components/schemas/Progress'}
        rows: {type: integer, format: int64, description: The rows of the file.}
        created: {type: integer, format: int64, description: "The purchases that were stored or, in a dry run, would be."}
        unchanged: {type: integer, format: int64, description: "The rows that an earlier import, or an earlier row, has brought."}
        error_count: {type: integer, format: int64, description: "All errors, listed or not."}
        errors:
          type: array
          description: The first 100, by row.
          items: {$ref: '#/components/schemas/ImportError'}
        started_by: {type: string}
        created_at: {type: string, format: date-time}
        finished_at: {type: string, format: date-time, nullable: true}

    ImportError:
      type: object
      required: [row, column, message]
      properties:
        row: {type: integer, description: The row's number as a spreadsheet shows it.}
        column: {type: string}
        message: {type: string}

    ImportList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Import'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    KeyRequest:
      type: object
      additionalProperties: false
      required: [name, roles]
      properties:
        name: {type: string, maxLength: 64, description: "Letters, digits and `.`, `_` or `-`. The key acts as `key:NAME`."}
        roles:
          type: array
          maxItems: 4
          description: One or more of `support`, `finance`, `service` and `admin`.
          items: {type: string}
        expires_at: {type: string, maxLength: 64, description: "A date, which counts to its end in the business's time zone, an RFC 3339 time, or a duration such as `90d`. Without it the key lasts until it is revoked."}

    Key:
      type: object
      required: [name, roles, created_by, created_at, expires_at, last_used_at, revoked_at]
      properties:
        name: {type: string}
        roles:
          type: array
          items: {type: string}
        key: {type: string, description: The bearer key. Only in the reply that created it.}
        created_by: {type: string}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time, nullable: true}
        last_used_at: {type: string, format: date-time, nullable: true}
        revoked_at: {type: string, format: date-time, nullable: true}
        revoked_by: {type: string}

    KeyList:
      type: object
      required: [data, next_cursor]
      properties:
        data:
          type: array
          items: {$ref: '#/components/schemas/Key'}
        next_cursor: {type: string, nullable: true, description: Null on the last page.}

    LearnerExport:
      type: object
      required: [learner_id, exported_at, emails, phones, enrollments, wallet_entries, notifications, differences, erasures]
      properties:
        learner_id: {type: string}
        exported_at: {type: string, format: date-time}
        emails:
          type: array
          items: {type: string}
        phones:
          type: array
          items: {type: string}
        enrollments:
          type: array
          description: With the fields that otherwise only staff see.
          items: {$ref: '#/components/schemas/Enrollment'}
        wallet: {$ref: '#/components/schemas/Wallet'}
        wallet_entries:
          type: array
          items: {$ref: '#/components/schemas/WalletEntry'}
        notifications:
          type: array
          items: {$ref: '#/components/schemas/Notification'}
        differences:
          type: array
          items: {$ref: '#/components/schemas/Difference'}
        erasures:
          type: array
          items: {$ref: '#/components/schemas/Erasure'}

    EraseRequest:
      type: object
      additionalProperties: false
      required: [reason]
      properties:
        reason:
          type: string
          maxLength: 250
          description: One line that says why. It is kept, without any email or phone in it.
          x-validate: text
        phones:
          type: array
          maxItems: 10
          description: Numbers of the learner's that support has messaged. One that was given for a receipt is found anyway.
          items: {type: string}

    Erasure:
      type: object
      required: [id, learner_id, reason, erased_by, created_at]
      properties:
        id: {type: string}
        learner_id: {type: string}
        reason: {type: string}
        erased_by: {type: string}
        created_at: {type: string, format: date-time}

    Health:
      type: object
      required: [status]
      properties:
        status: {type: string}

    Problem:
      type: object
      description: An RFC 9457 problem.
      required: [title, status, code, detail, retry, request_id]
      properties:
        title: {type: string, description: The name of the HTTP status.}
        status: {type: integer}
        code: {type: string, description: A stable name for the refusal. Each response lists its own.}
        detail: {type: string, description: The cause in a sentence. Its wording may change.}
        retry: {$ref: '#/components/schemas/Retry'}
        errors:
          type: object
          description: Each field at fault, in dotted form, with its messages. Present on every 422.
          additionalProperties:
            type: array
            items: {type: string}
        enrollment_id: {type: string, description: The enrollment that the refusal is about.}
        course_id: {type: string, description: "With `course_full`, the part of a bundle that has no seat."}
        request_id: {type: string, description: Also in the `X-Request-Id` header and in the server's log.}

    Retry:
      type: string
      enum: [same_key, new_key, never]
      description: |
        - `same_key`: keep the key. Remove the cause, or wait, and send it again.
        - `new_key`: no money moved or will move under this key. Another attempt needs a new one.
        - `never`: repeating the request cannot help.

  responses:
    MalformedRequest:
      description: "`malformed_request`: the body is not one JSON object, or repeats a key."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Bad Request
            status: 400
            code: malformed_request
            detail: The key "amount_cents" appears twice in the body.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    Unauthenticated:
      description: "`unauthenticated`: the bearer token is missing, expired or not valid."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unauthorized
            status: 401
            code: unauthenticated
            detail: The token has expired.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    PaymentRefused:
      description: "`payment_declined`, `insufficient_funds` or `payment_method_unavailable`: no money moved. The key is spent and replays this refusal."
      headers:
        X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Payment Required
            status: 402
            code: payment_declined
            detail: The payment was declined.
            retry: new_key
            request_id: 7K3QF2M5XW4TZ6HB
            enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
    Forbidden:
      description: "`forbidden`: the token lacks the role."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Forbidden
            status: 403
            code: forbidden
            detail: This needs the role admin.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    NotFound:
      description: "`not_found`: there is no such record, or it belongs to another learner."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Not Found
            status: 404
            code: not_found
            detail: There is no such course.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    Conflict:
      description: |
        `course_full`, `course_not_on_sale`, `already_enrolled`, `already_replaced` or `too_many_open_orders`: nothing was opened, and the key is unspent.
        - `already_enrolled`: `enrollment_id` is paid or, in a course that is bought once, is an unpaid order that `replaces` can name. If its access is timed, `renews` can name it.
        - `already_replaced`: `enrollment_id` has replaced the order in `replaces`.
        - `too_many_open_orders`: `enrollment_id` is one of the learner's unpaid orders. Pay, cancel or replace one.
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: course_full
            detail: The course has no seats left.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    BodyTooLarge:
      description: "`body_too_large`: the body is over 16 KiB, 2 MiB for a course, 1 MiB for a payment provider's webhook, or 3 MiB for WhatsApp's."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Request Entity Too Large
            status: 413
            code: body_too_large
            detail: The body must be at most 16384 bytes.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    UnsupportedMediaType:
      description: "`unsupported_media_type`: the body is not declared as JSON in UTF-8."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unsupported Media Type
            status: 415
            code: unsupported_media_type
            detail: "Send the body as UTF-8 JSON with Content-Type: application/json."
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    FileTooLarge:
      description: "`body_too_large`: the file is over 64 MB or 500,000 rows, also after unzipping."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Request Entity Too Large
            status: 413
            code: body_too_large
            detail: The file has more than 500000 rows. Send it in parts.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    FileWrapped:
      description: "`unsupported_media_type`: the file is inside a form, or has a `Content-Encoding`."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unsupported Media Type
            status: 415
            code: unsupported_media_type
            detail: Send the file itself as the body, with no form or compression around it, as curl --data-binary does.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    ProviderNotConfigured:
      description: "`not_configured`: this server has no key for that provider."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_configured
            detail: This server has no key for xendit.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    ValidationFailed:
      description: "`validation_failed`: `errors` names each field or parameter at fault."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unprocessable Entity
            status: 422
            code: validation_failed
            detail: limit must be a whole number from 1 to 100.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
            errors:
              limit: [limit must be a whole number from 1 to 100.]
    EnrollmentRejected:
      description: "`validation_failed`, `price_mismatch` or `voucher_refused`: nothing was stored and the key is unspent. `idempotency_key_reused`: the key belongs to another intent, named by `enrollment_id`."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unprocessable Entity
            status: 422
            code: validation_failed
            detail: amount_cents is required.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
            errors:
              amount_cents: [amount_cents is required.]
    NotCancellable:
      description: "`not_cancellable`: money has arrived, so only a refund can undo it."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_cancellable
            detail: This enrollment has been paid for, so it can only be refunded.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
            enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
    BadKeyOrBody:
      description: "`invalid_idempotency_key`: the header is missing or is not one UUID. `malformed_request`: the body is not one JSON object, or repeats a key."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Bad Request
            status: 400
            code: invalid_idempotency_key
            detail: The Idempotency-Key header is required. Make one UUID and send it with every retry.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    RefundDeclined:
      description: "`refund_declined`: no money went back. The key is spent and replays this refusal."
      headers:
        X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Payment Required
            status: 402
            code: refund_declined
            detail: The provider did not make the refund (insufficient_balance). No money went back.
            retry: new_key
            request_id: 7K3QF2M5XW4TZ6HB
    NotRefundable:
      description: "`not_refundable`: nothing has been paid, or the enrollment has 50 refunds. Nothing was stored and the key is unspent. `request_in_progress`: a request with this key is still running, so wait for `Retry-After`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_refundable
            detail: Nothing has been paid for this enrollment.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
            enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
    RefundRejected:
      description: "`validation_failed`, `refund_exceeds_payment` or `refund_not_supported`: nothing was stored and the key is unspent. `idempotency_key_reused`: the key belongs to another intent."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unprocessable Entity
            status: 422
            code: refund_exceeds_payment
            detail: Rp200.000 is left to refund, counting refunds that are still pending.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
            enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
            errors:
              amount_cents: ['Rp200.000 is left to refund, counting refunds that are still pending.']
    RequestInProgress:
      description: "`request_in_progress`: a request with this key is still running, so wait for `Retry-After`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: request_in_progress
            detail: A request with this key is still running.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    NotApplicable:
      description: "`not_applicable`: the record is not in a state that allows this, and nothing was stored. `not_configured`: that sender is off. Or `request_in_progress`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_applicable
            detail: This enrollment has no refund_due flag.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    GrantConflict:
      description: "`already_enrolled` or `course_full`: nothing was stored. A pending order in a course that is bought once counts as enrolled. Or `request_in_progress`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: already_enrolled
            detail: The learner already has access to this course.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    OfflinePaymentConflict:
      description: "`reference_used`: `enrollment_id` has this reference for the learner and the course. `already_enrolled` or `course_full`, as for an order. Or `request_in_progress`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: already_enrolled
            detail: The learner already has access to this course.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    MoveConflict:
      description: "`not_applicable`: the access is for ever, was never given, or was taken away. `already_enrolled` or `course_full`: it has run out and cannot begin again. Or `request_in_progress`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: already_enrolled
            detail: The learner already has access to this course.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    PreconditionFailed:
      description: "`precondition_failed`: the course is not as `If-Match` says. Read it again."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Precondition Failed
            status: 412
            code: precondition_failed
            detail: The course has changed since it was read.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    VoucherConflict:
      description: "`voucher_code_taken`: nothing was stored and the key is unspent. `request_in_progress`: a request with this key is still running, so wait for `Retry-After`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: voucher_code_taken
            detail: There is already a voucher with this code.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    KeyNameTaken:
      description: '`key_name_taken`: a key that still works has this name.'
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: key_name_taken
            detail: A key named platform is in use. Revoke it, or choose another name.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    TransferConflict:
      description: "`not_configured`: this server has transfers turned off, and the key is unspent. `request_in_progress`: a request with this key is still running, so wait for `Retry-After`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_configured
            detail: Transfers between wallets are turned off. Nothing was sent.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    NotificationConflict:
      description: "`not_configured`: this server has no WhatsApp settings. `request_in_progress`: a request with this key is still running, so wait for `Retry-After`."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Conflict
            status: 409
            code: not_configured
            detail: WhatsApp is not configured.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    InsufficientFunds:
      description: "`insufficient_funds`: no money moved. The key is spent and replays this refusal, even after a top-up."
      headers:
        X-Idempotency-Replay: {$ref: '#/components/headers/Replay'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Payment Required
            status: 402
            code: insufficient_funds
            detail: The balance is too low.
            retry: new_key
            request_id: 7K3QF2M5XW4TZ6HB
    KeyedRequestRejected:
      description: "`validation_failed`: nothing was stored and the key is unspent. `idempotency_key_reused`: the key belongs to another route or payload."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unprocessable Entity
            status: 422
            code: idempotency_key_reused
            detail: This key was already used for a different request.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
            errors:
              idempotency_key: [This key was already used for a different request.]
    QuoteRejected:
      description: "`voucher_refused`: the voucher is unknown or cannot be used here. `validation_failed`: `errors` names each parameter at fault."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unprocessable Entity
            status: 422
            code: voucher_refused
            detail: There is no such voucher.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
            errors:
              voucher_code: [There is no such voucher.]
    InvalidSignature:
      description: "`invalid_signature`: the provider's proof is missing or wrong."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Unauthorized
            status: 401
            code: invalid_signature
            detail: The signature does not match.
            retry: never
            request_id: 7K3QF2M5XW4TZ6HB
    RateLimited:
      description: "`rate_limited`: this user sent too many requests, or tried too many unknown voucher codes."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Too Many Requests
            status: 429
            code: rate_limited
            detail: Too many requests. Wait a second and send it again.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    InternalError:
      description: "`internal_error`: the outcome is unknown."
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Internal Server Error
            status: 500
            code: internal_error
            detail: The request failed on our side. It is safe to send it again unchanged.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB
    Unavailable:
      description: "`unavailable`: the database, the identity provider or the payment provider cannot be reached, and the outcome is unknown."
      headers:
        Retry-After: {$ref: '#/components/headers/RetryAfter'}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
          example:
            title: Service Unavailable
            status: 503
            code: unavailable
            detail: The service is unavailable for now. It is safe to send the request again unchanged.
            retry: same_key
            request_id: 7K3QF2M5XW4TZ6HB

  examples:
    Course:
      summary: A course with limited seats
      value:
        id: go-basics
        title: Go Basics
        price_cents: 25000000
        currency: IDR
        amount_display: Rp250.000
        seats: 100
        seats_left: 42
        on_sale: true
        repurchase: allowed
        current_price_cents: 25000000
        current_price_display: Rp250.000
        includes: []
        access_days: null
        prices: []
        sale_from: null
        sale_until: null
        listed: true
    CourseList:
      summary: The last page
      value:
        data:
          - id: go-basics
            title: Go Basics
            price_cents: 25000000
            currency: IDR
            amount_display: Rp250.000
            seats: 100
            seats_left: 42
            on_sale: true
            repurchase: allowed
            current_price_cents: 25000000
            current_price_display: Rp250.000
            includes: []
            access_days: null
            prices: []
            sale_from: null
            sale_until: null
            listed: true
        next_cursor: null
    Quote:
      summary: Half price with a voucher
      value:
        course_id: go-basics
        price_cents: 25000000
        price_display: Rp250.000
        voucher_code: HEMAT50
        discount_cents: 12500000
        discount_display: Rp125.000
        amount_cents: 12500000
        currency: IDR
        amount_display: Rp125.000
    Access:
      summary: A learner who has paid
      value:
        access: true
    Paid:
      summary: Paid by card
      value:
        id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        learner_id: learner-1
        course_id: go-basics
        amount_cents: 25000000
        currency: IDR
        amount_display: Rp250.000
        idempotency_key: 0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20
        payment_status: paid
        payment_method: {type: card}
        access: true
        provider: midtrans
        provider_reference: 6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863
        refunded_cents: 0
        refunds: []
        created_at: '2026-01-15T03:00:00Z'
        paid_at: '2026-01-15T03:00:01Z'
    Pending:
      summary: Waiting for a bank transfer
      value:
        id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        learner_id: learner-1
        course_id: go-basics
        amount_cents: 25000000
        currency: IDR
        amount_display: Rp250.000
        idempotency_key: 0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20
        payment_status: pending
        payment_method: {type: virtual_account}
        access: false
        provider: midtrans
        provider_reference: 6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863
        refunded_cents: 0
        refunds: []
        created_at: '2026-01-15T03:00:00Z'
        paid_at: null
        expires_at: '2026-01-15T04:00:00Z'
        next_action: {type: virtual_account, bank: bca, account_number: '80777012345678'}
    Cancelled:
      summary: Cancelled before it was paid
      value:
        id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        learner_id: learner-1
        course_id: go-basics
        amount_cents: 25000000
        currency: IDR
        amount_display: Rp250.000
        idempotency_key: 0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20
        payment_status: cancelled
        payment_method: {type: virtual_account}
        access: false
        provider: midtrans
        provider_reference: 6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863
        refunded_cents: 0
        refunds: []
        created_at: '2026-01-15T03:00:00Z'
        paid_at: null
    Refunded:
      summary: A part refunded
      value:
        id: 019b5c21-4e0a-7b13-8c5d-a17e9f3b2d60
        enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        amount_cents: 5000000
        currency: IDR
        amount_display: Rp50.000
        status: succeeded
        manual: false
        created_at: '2026-01-16T08:00:00Z'
        completed_at: '2026-01-16T08:00:01Z'
        reason: One session was called off
        by: finance-1
        idempotency_key: 8a41e7d3-0c65-4f29-b1d8-5e3c7a9f0246
    RefundPending:
      summary: A refund on its way
      value:
        id: 019b5c21-4e0a-7b13-8c5d-a17e9f3b2d60
        enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        amount_cents: 5000000
        currency: IDR
        amount_display: Rp50.000
        status: pending
        manual: false
        created_at: '2026-01-16T08:00:00Z'
        completed_at: null
        reason: One session was called off
        by: finance-1
        idempotency_key: 8a41e7d3-0c65-4f29-b1d8-5e3c7a9f0246
    Wallet:
      summary: A wallet with a balance
      value:
        account: '315114897255'
        balance_cents: 45000000
        currency: IDR
        amount_display: Rp450.000
    WalletEntryList:
      summary: The last page
      value:
        data:
          - id: 315114897255-000000000002
            kind: transfer
            amount_cents: -5000000
            currency: IDR
            amount_display: -Rp50.000
            balance_after_cents: 45000000
            counterparty: '153923387614'
            notes: For the workshop
            created_at: '2026-01-15T03:00:00Z'
        next_cursor: null
    LearnersWallet:
      summary: A wallet as staff see it
      value:
        account: '315114897255'
        balance_cents: 500000
        currency: IDR
        amount_display: Rp5.000
        learner_id: learner-1
    WalletList:
      summary: The learner has a wallet
      value:
        data:
          - {account: '315114897255', balance_cents: 500000, currency: IDR, amount_display: Rp5.000, learner_id: learner-1}
        next_cursor: null
    LearnersWalletEntryList:
      summary: A mistyped credit
      value:
        data:
          - id: 315114897255-000000000001
            kind: credit
            amount_cents: 5000000
            currency: IDR
            amount_display: Rp50.000
            balance_after_cents: 5000000
            notes: Referral bonus
            by: finance-1
            created_at: '2026-01-15T03:00:00Z'
        next_cursor: null
    Debit:
      summary: A mistyped credit is put right
      value:
        id: 019b5c7a-40e3-7b19-8c62-d15f9a7e3b04
        kind: debit
        sender_account: '315114897255'
        amount_cents: 4500000
        currency: IDR
        amount_display: Rp45.000
        notes: Credited Rp50.000 instead of Rp5.000
        created_at: '2026-01-15T03:10:00Z'
    Summary:
      summary: Three sales and a refund
      value:
        from: '2026-12-31T17:00:00Z'
        to: '2027-01-31T16:59:59Z'
        basis: recorded
        currencies:
          - currency: IDR
            total: {sales_cents: 75000000, discounts_cents: 5000000, refunds_cents: 25000000, reversals_cents: 0, returned_cents: 0, net_cents: 45000000, fees_cents: 490000, movements: 4, movements_without_fee: 1}
            by_day:
              - {day: '2027-01-15', sales_cents: 75000000, discounts_cents: 5000000, refunds_cents: 25000000, reversals_cents: 0, returned_cents: 0, net_cents: 45000000, fees_cents: 490000, movements: 4, movements_without_fee: 1}
            by_course:
              - {course_id: go-basics, sales_cents: 75000000, discounts_cents: 5000000, refunds_cents: 25000000, reversals_cents: 0, returned_cents: 0, net_cents: 45000000, fees_cents: 490000, movements: 4, movements_without_fee: 1}
            by_provider:
              - {provider: midtrans, sales_cents: 75000000, discounts_cents: 5000000, refunds_cents: 25000000, reversals_cents: 0, returned_cents: 0, net_cents: 45000000, fees_cents: 490000, movements: 4, movements_without_fee: 1}
            by_channel:
              - {channel: qris, sales_cents: 75000000, discounts_cents: 5000000, refunds_cents: 25000000, reversals_cents: 0, returned_cents: 0, net_cents: 45000000, fees_cents: 490000, movements: 4, movements_without_fee: 1}
        wallets: {opening_cents: 45000000, credited_cents: 5000000, debited_cents: 4500000, spent_cents: 0, refunded_cents: 0, closing_cents: 45500000}
    Credit:
      summary: A top-up
      value:
        id: 019b5c70-6b27-7d85-9f14-e2a8c3d50b96
        kind: credit
        recipient_account: '315114897255'
        amount_cents: 50000000
        currency: IDR
        amount_display: Rp500.000
        notes: Bank transfer 20260115-0007
        created_at: '2026-01-15T03:00:00Z'
    Transfer:
      summary: A transfer
      value:
        id: 019b5c88-12d4-7e69-b3a0-6c5f8e2d7a14
        kind: transfer
        sender_account: '315114897255'
        recipient_account: '153923387614'
        amount_cents: 5000000
        currency: IDR
        amount_display: Rp50.000
        notes: For the workshop
        created_at: '2026-01-15T03:00:00Z'
    Voucher:
      summary: Half price
      value:
        code: HEMAT50
        percent_off: 50
        course_ids: []
        valid_from: null
        valid_until: '2026-12-12T16:59:59Z'
        max_uses: 100
        max_uses_per_learner: null
        uses: 0
        created_at: '2026-01-15T03:00:00Z'
        withdrawn_at: null
    WithdrawnVoucher:
      summary: Withdrawn
      value:
        code: HEMAT50
        percent_off: 50
        course_ids: []
        valid_from: null
        valid_until: '2026-12-12T16:59:59Z'
        max_uses: 100
        max_uses_per_learner: null
        uses: 0
        created_at: '2026-01-15T03:00:00Z'
        withdrawn_at: '2026-01-16T08:00:00Z'
    VoucherList:
      summary: The last page
      value:
        data:
          - code: HEMAT50
            percent_off: 50
            course_ids: []
            valid_from: null
            valid_until: '2026-12-12T16:59:59Z'
            max_uses: 100
            max_uses_per_learner: null
            uses: 0
            created_at: '2026-01-15T03:00:00Z'
            withdrawn_at: null
        next_cursor: null
    VoucherBatch:
      summary: Two single-use codes
      value:
        data:
          - code: 3CE6C479P3RN9N
            amount_off_cents: 5000000
            currency: IDR
            amount_display: Rp50.000
            course_ids: []
            valid_from: null
            valid_until: null
            max_uses: 1
            max_uses_per_learner: null
            uses: 0
            created_at: '2026-01-15T03:00:00Z'
            withdrawn_at: null
          - code: WFKDJFEXEXTXAX
            amount_off_cents: 5000000
            currency: IDR
            amount_display: Rp50.000
            course_ids: []
            valid_from: null
            valid_until: null
            max_uses: 1
            max_uses_per_learner: null
            uses: 0
            created_at: '2026-01-15T03:00:00Z'
            withdrawn_at: null
    Notification:
      summary: Accepted by WhatsApp
      value:
        id: 019b5d02-8f31-7c44-a6e2-0b7d9c4f1a35
        channel: whatsapp
        status: sent
        phone: '+6281234567890'
        template: class_reminder
        attempts: 1
        needs_attention: false
        created_at: '2026-01-15T03:00:00Z'
    QueuedNotification:
      summary: Waiting to be sent
      value:
        id: 019b5d02-8f31-7c44-a6e2-0b7d9c4f1a35
        channel: whatsapp
        status: queued
        phone: '+6281234567890'
        template: class_reminder
        attempts: 0
        needs_attention: false
        created_at: '2026-01-15T03:00:00Z'
    NotificationList:
      summary: The last page
      value:
        data:
          - id: 019b5d02-8f31-7c44-a6e2-0b7d9c4f1a35
            channel: whatsapp
            status: sent
            phone: '+6281234567890'
            template: class_reminder
            attempts: 1
            needs_attention: false
            created_at: '2026-01-15T03:00:00Z'
        next_cursor: null
    WebhookReceipt:
      summary: A new event
      value:
        duplicate: false
    EnrollmentList:
      summary: The last page
      value:
        data:
          - id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
            learner_id: learner-1
            course_id: go-basics
            amount_cents: 25000000
            currency: IDR
            amount_display: Rp250.000
            idempotency_key: 0b9f6c1e-52a7-4d38-8e64-7a1d3c5f9b20
            payment_status: paid
            payment_method: {type: card}
            access: true
            provider: midtrans
            provider_reference: 6f1d2b9c-3a84-5e07-b5c1-92d7e4a0f863
            refunded_cents: 0
            refunds: []
            created_at: '2026-01-15T03:00:00Z'
            paid_at: '2026-01-15T03:00:01Z'
        next_cursor: null
    RunningReconciliation:
      summary: Just begun
      value:
        id: 019bb6a2-40d1-7c3e-8a55-6f0e2d9c1b47
        provider: xendit
        from: '2027-01-01'
        to: '2027-01-31'
        status: running
        progress: {stage: reading, done: 0, total: 0}
        matched: 0
        repaired: 0
        differences: 0
        foreign: 0
        deferred: 0
        totals: []
        started_by: finance-1
        created_at: '2027-02-01T02:00:00Z'
        finished_at: null
    Reconciliation:
      summary: Done, with one difference
      value:
        id: 019bb6a2-40d1-7c3e-8a55-6f0e2d9c1b47
        provider: xendit
        from: '2027-01-01'
        to: '2027-01-31'
        status: done
        progress: {stage: closing, done: 412, total: 412}
        matched: 410
        repaired: 1
        differences: 1
        foreign: 0
        deferred: 0
        totals: [{currency: IDR, gross_cents: 10300000000, fees_cents: 80031000, net_cents: 10219969000}]
        started_by: finance-1
        created_at: '2027-02-01T02:00:00Z'
        finished_at: '2027-02-01T02:00:06Z'
    ReconciliationList:
      summary: One page
      value:
        data:
          - id: 019bb6a2-40d1-7c3e-8a55-6f0e2d9c1b47
            provider: xendit
            from: '2027-01-01'
            to: '2027-01-31'
            status: done
            progress: {stage: closing, done: 412, total: 412}
            matched: 410
            repaired: 1
            differences: 1
            foreign: 0
            deferred: 0
            totals: [{currency: IDR, gross_cents: 10300000000, fees_cents: 80031000, net_cents: 10219969000}]
            started_by: finance-1
            created_at: '2027-02-01T02:00:00Z'
            finished_at: '2027-02-01T02:00:06Z'
        next_cursor: null
    DifferenceList:
      summary: One page
      value:
        data:
          - id: 019bb6a2-5b07-7f19-b2c4-0a8d3e71c965
            provider: midtrans
            kind: unrecorded
            status: open
            provider_reference: 5f2522cc-9bd3-5940-82a9-43d192f07d53
            enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
            movement_kind: payment
            transaction_id: A120270105093000KXQ7M2WB4TID
            amount_cents: 25000000
            currency: IDR
            recorded_cents: null
            detail: The statement has this sum, and the provider's API does not show it for this order.
            history:
              - {at: '2027-02-01T02:00:04Z', what: found, by: system}
            created_at: '2027-02-01T02:00:04Z'
        next_cursor: null
    ClosedDifference:
      summary: Closed by finance
      value:
        id: 019bb6a2-5b07-7f19-b2c4-0a8d3e71c965
        provider: midtrans
        kind: unrecorded
        status: closed
        provider_reference: 5f2522cc-9bd3-5940-82a9-43d192f07d53
        enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        movement_kind: payment
        transaction_id: A120270105093000KXQ7M2WB4TID
        amount_cents: 25000000
        currency: IDR
        recorded_cents: null
        detail: The statement has this sum, and the provider's API does not show it for this order.
        history:
          - {at: '2027-02-01T02:00:04Z', what: found, by: system}
          - {at: '2027-02-01T03:10:00Z', by: finance-1, what: closed, detail: Midtrans confirms that the row is wrong}
        created_at: '2027-02-01T02:00:04Z'
    LinkedDifference:
      summary: Linked, and so recorded
      value:
        id: 019bb6a2-5b07-7f19-b2c4-0a8d3e71c965
        provider: midtrans
        kind: unrecorded
        status: gone
        provider_reference: 5f2522cc-9bd3-5940-82a9-43d192f07d53
        enrollment_id: 019b56f0-7c1e-7a52-9d0b-3f6a1c2e8b47
        movement_kind: payment
        transaction_id: A120270105093000KXQ7M2WB4TID
        amount_cents: 25000000
        currency: IDR
        recorded_cents: null
        detail: The statement has this sum, and the provider's API does not show it for this order.
        history:
          - {at: '2027-02-01T02:00:04Z', what: found, by: system}
          - {at: '2027-02-01T03:10:00Z', by: finance-1, what: link_confirmed, detail: The dashboard shows this order id}
          - {at: '2027-02-01T03:10:00Z', by: finance-1, what: linked}
        created_at: '2027-02-01T02:00:04Z'
    AccessList:
      summary: One page
      value:
        data: [{learner_id: learner-1, course_id: go-basics}]
        next_cursor: null
    Redelivery:
      summary: After an outage
      value:
        events: 42
    RunningImport:
      summary: Just begun
      value:
        id: 019b8701-7c20-7d41-9b6e-3a5f8c2e4d10
        dry_run: false
        rows: 1200
        status: running
        progress: {stage: waiting, done: 0, total: 1200}
        created: 0
        unchanged: 0
        error_count: 0
        errors: []
        finished_at: null
        started_by: admin-1
        created_at: '2027-01-04T03:00:00Z'
    Import:
      summary: Failed for one cell
      value:
        id: 019b8701-7c20-7d41-9b6e-3a5f8c2e4d10
        dry_run: false
        rows: 1200
        status: failed
        failure: The file has 1 error. Nothing was stored.
        progress: {stage: checking, done: 1200, total: 1200}
        created: 0
        unchanged: 0
        error_count: 1
        errors: [{row: 17, column: course_id, message: 'There is no course "go-basic". Create it first.'}]
        finished_at: '2027-01-04T03:00:01Z'
        started_by: admin-1
        created_at: '2027-01-04T03:00:00Z'
    ImportList:
      summary: One page
      value:
        data:
          - id: 019b8701-7c20-7d41-9b6e-3a5f8c2e4d10
            dry_run: false
            rows: 1200
            status: done
            progress: {stage: storing, done: 1200, total: 1200}
            created: 200
            unchanged: 1000
            error_count: 0
            errors: []
            finished_at: '2027-01-04T03:00:02Z'
            started_by: admin-1
            created_at: '2027-01-04T03:00:00Z'
        next_cursor: null
    CreatedKey:
      summary: A key for the platform
      value:
        name: platform
        roles: [service]
        created_by: admin-1
        created_at: '2027-01-04T02:00:00Z'
        expires_at: null
        key: sekali_key_EXAMPLE
        last_used_at: null
        revoked_at: null
    RevokedKey:
      summary: Revoked
      value:
        name: platform
        roles: [service]
        created_by: admin-1
        created_at: '2027-01-04T02:00:00Z'
        expires_at: null
        last_used_at: '2027-01-09T19:00:00Z'
        revoked_at: '2027-01-10T02:00:00Z'
        revoked_by: admin-1
    KeyList:
      summary: One page
      value:
        data:
          - name: platform
            roles: [service]
            created_by: admin-1
            created_at: '2027-01-04T02:00:00Z'
            expires_at: null
            last_used_at: '2027-01-09T19:00:00Z'
            revoked_at: null
        next_cursor: null
    LearnerExport:
      summary: A learner of whom nothing is held
      value:
        learner_id: learner-1
        exported_at: '2027-01-04T02:00:00Z'
        emails: []
        phones: []
        enrollments: []
        wallet_entries: []
        notifications: []
        differences: []
        erasures: []
    Erasure:
      summary: Done
      value:
        id: 019b8702-11a0-7e52-8c7f-4b6a9d3f5e21
        learner_id: learner-1
        reason: Asked for in writing
        erased_by: admin-1
        created_at: '2027-01-04T02:00:00Z'
    Healthy:
      summary: Healthy
      value:
        status: ok
