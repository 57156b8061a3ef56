package wording

import "github.com/sekali-dev/sekali/internal/fault"

// Code returns a general sentence for a refusal whose own sentence is unknown.
func Code(code fault.Code) Text {
	if general, ok := codes[code]; ok {
		return general
	}
	return codes[fault.Internal]
}

var codes = map[fault.Code]Text{
	fault.MalformedRequest: T("The form could not be read. Reload the page and try again.",
		"Formulir tidak dapat dibaca. Muat ulang halaman, lalu coba lagi."),
	fault.ValidationFailed: T("Something entered is not valid. Check it and try again.",
		"Ada isian yang tidak valid. Periksa, lalu coba lagi."),
	fault.InvalidKey: T("This form is incomplete. Reload the page and try again.",
		"Formulir ini tidak lengkap. Muat ulang halaman, lalu coba lagi."),
	fault.InvalidSignature: T("The sender could not be verified.", "Pengirim tidak dapat diverifikasi."),
	fault.Unauthenticated:  T("You are not signed in. Sign in again.", "Anda belum masuk. Silakan masuk kembali."),
	fault.Forbidden:        T("Your role does not allow this.", "Peran Anda tidak memiliki izin untuk tindakan ini."),
	fault.NotFound:         T("This was not found.", "Data tidak ditemukan."),
	fault.MethodNotAllowed: T("That cannot be done here.", "Tindakan ini tidak tersedia di sini."),
	fault.PreconditionFailed: T("Someone changed this in the meantime. Reload the page and try again.",
		"Data ini baru saja diubah orang lain. Muat ulang halaman, lalu coba lagi."),
	fault.BodyTooLarge:         T("What you sent is too large.", "Data yang dikirim terlalu besar."),
	fault.UnsupportedMediaType: T("This type of file is not supported.", "Jenis file ini tidak didukung."),
	fault.RateLimited: T("Too many requests. Wait a moment and try again.",
		"Terlalu banyak permintaan. Tunggu sebentar, lalu coba lagi."),
	fault.Unavailable: T("The service is busy or unavailable. Try again shortly.",
		"Layanan sedang sibuk atau tidak tersedia. Coba lagi sebentar lagi."),
	fault.Internal: T("Something went wrong on our side. Check whether it was done before you try again.",
		"Terjadi kesalahan pada sistem. Periksa apakah tindakan sudah tercatat sebelum mencoba lagi."),
	fault.IdempotencyKeyReused: T("This form was already sent with other values. Check the result, then open a new form.",
		"Formulir ini sudah pernah dikirim dengan isian lain. Periksa hasilnya, lalu buka formulir baru."),
	fault.PaymentDeclined:   T("The payment was declined.", "Pembayaran ditolak."),
	fault.InsufficientFunds: T("The wallet's balance is too low.", "Saldo dompet tidak cukup."),
	fault.MethodUnavailable: T("This payment method is not available.", "Metode pembayaran ini tidak tersedia."),
	fault.PriceMismatch:     T("The amount is not the current price.", "Nominal tidak sesuai dengan harga saat ini."),
	fault.CourseFull:        T("The course has no seats left.", "Kursi kursus ini sudah habis."),
	fault.CourseNotOnSale:   T("The course is not on sale.", "Kursus ini sedang tidak dijual."),
	fault.AlreadyEnrolled: T("The learner already has this course, or is paying for it.",
		"Peserta sudah memiliki kursus ini, atau sedang membayarnya."),
	fault.AlreadyReplaced: T("This purchase was already replaced by another.",
		"Pembelian ini sudah diganti dengan pembelian lain."),
	fault.ReferenceUsed: T("This reference is already recorded.", "Referensi ini sudah pernah dicatat."),
	fault.TooManyOpenOrders: T("The learner has too many unpaid purchases.",
		"Peserta memiliki terlalu banyak pembelian yang belum dibayar."),
	fault.NotCancellable: T("This purchase cannot be cancelled.", "Pembelian ini tidak dapat dibatalkan."),
	fault.NotRefundable:  T("This purchase cannot be refunded.", "Pembelian ini tidak dapat di-refund."),
	fault.RefundExceedsPayment: T("The refund is more than what is left of the payment.",
		"Nominal refund melebihi sisa pembayaran."),
	fault.RefundNotSupported: T("The provider cannot refund this payment. Send the money yourself and record a manual refund.",
		"Penyedia tidak dapat me-refund pembayaran ini. Kirim dananya sendiri, lalu catat sebagai refund manual."),
	fault.RefundDeclined: T("The provider declined the refund.", "Penyedia menolak refund ini."),
	fault.RequestInProgress: T("This is still being carried out. Wait a moment, then reload the page.",
		"Permintaan ini masih diproses. Tunggu sebentar, lalu muat ulang halaman."),
	fault.VoucherRefused:   T("This voucher cannot be used.", "Voucher ini tidak dapat digunakan."),
	fault.VoucherCodeTaken: T("Another voucher has this code.", "Kode ini sudah dipakai voucher lain."),
	fault.KeyNameTaken:     T("Another key has this name.", "Nama ini sudah dipakai kunci lain."),
	fault.NotApplicable: T("That cannot be done in its present state. Reload the page.",
		"Tindakan ini tidak dapat dilakukan pada status saat ini. Muat ulang halaman."),
	fault.NotConfigured: T("This feature is not set up. Ask whoever runs the service.",
		"Fitur ini belum diatur. Hubungi pengelola sistem."),
}
