package voucher

// UsesCollection is where an audit reads each learner's count of uses.
const UsesCollection = usesCollection
