overlay: 1.0.0
info:
  title: Fields whose zero value the server must tell from their absence
  version: 1.0.0
actions:
  - target: $.components.schemas.EnrollmentRequest.properties.amount_cents
    update: {x-go-type: '*int64'}
  - target: $.components.schemas.CourseRequest.properties.price_cents
    update: {x-go-type: '*int64'}
  - target: $.components.schemas.CourseRequest.properties['seats','on_sale']
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.components.schemas.Enrollment.properties.expires_at
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.components.schemas['PaymentMethod','NextAction']
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.components.schemas.*.properties[?(@.nullable == true)]
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.components.schemas.RefundRequest.properties.amount_cents
    update: {x-go-type: Positive}
  - target: $.components.schemas.Enrollment.properties['flags','movements','history']
    update: {x-omitempty: false, x-omitzero: true}
  - target: $.components.schemas['CreditRequest','DebitRequest','TransferRequest'].properties.amount_cents
    update: {x-go-type: '*int64'}
  - target: $.components.schemas.VoucherRequest.properties['count','max_uses','max_uses_per_learner']
    update: {x-go-type-skip-optional-pointer: false}
  - target: $.components.schemas.Voucher.properties['percent_off','amount_off_cents']
    update: {x-omitzero: true}
  - target: $.components.schemas.LearnerExport.properties.wallet
    update: {x-omitzero: true}
  - target: $.components.schemas.Enrollment.properties.discount_cents
    update: {x-omitzero: true}
  - target: $.components.schemas['PriceRequest','OfflinePaymentRequest'].properties['price_cents','amount_cents']
    update: {x-go-type: '*int64'}
  - target: $.components.schemas.CourseRequest.properties['includes','prices','sale_from','sale_until']
    update: {x-go-type-skip-optional-pointer: true, nullable: false}
  # A patch is decoded over the stored terms.
  - target: $.components.schemas.CoursePatch
    update: {x-go-type: CourseRequest}
  - target: $.components.schemas['Enrollment','Part','Access','CourseAccess'].properties['access_days','access_until']
    update: {x-omitzero: true}
  - target: $.components.schemas.Course.properties.history
    update: {x-omitempty: false, x-omitzero: true}
