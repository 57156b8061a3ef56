package console

import "github.com/sekali-dev/sekali/internal/fault"

func (v *visit) keys() error {
	page, err := v.Keys.List(v.ctx, v.page())
	if err != nil {
		return err
	}
	return v.show(v.keysPage(page))
}

// newKeyForm answers with the key itself, and not with a redirect, since it is stored nowhere.
func (v *visit) newKeyForm() (*form, error) {
	f := &form{
		back: at(keysPath), button: v.t("Make the key", "Buat kunci"),
		intro: v.t("Give each person and each service a key of their own, so that the history says who did what.", "Beri tiap orang dan tiap layanan kuncinya sendiri, agar riwayat mencatat siapa melakukan apa."),
		fields: []field{
			{name: "name", label: v.t("Name", "Nama"), required: true, hint: v.t("Letters, digits, dots and dashes, such as finance-1.", "Huruf, angka, titik, dan tanda hubung, misalnya keuangan-1.")},
			{name: "roles", label: v.t("Roles", "Peran"), kind: ticks, required: true, options: v.options(roles), hint: v.t("An admin may do everything. A service is your platform, and cannot sign in here.", "Admin boleh melakukan semuanya. Layanan adalah platform Anda, dan tidak bisa masuk ke sini.")},
			{name: "expires_at", label: v.t("Last day", "Hari terakhir"), kind: moment, hint: v.t("Empty for a key that does not expire.", "Kosongkan agar kunci tidak kedaluwarsa.")},
		},
		next: func(made reply) error { return v.show(v.newKeyPage(made.Key)) },
	}
	f.send = func(c call) (reply, error) {
		made, err := v.send(c)
		return made, v.blame(f, "name", err, fault.KeyNameTaken)
	}
	return f, nil
}

func (v *visit) revokeForm() (*form, error) {
	return &form{
		about: []fact{{label: v.t("Key", "Kunci"), value: v.id()}}, back: at(keysPath), danger: true,
		intro: v.t("The key stops working, and whoever signed in with it is signed out. This cannot be undone.", "Kunci tidak berlaku lagi, dan siapa pun yang masuk dengannya akan dikeluarkan. Ini tidak dapat dibatalkan."),
		next:  v.reporting("revoke", keysPath),
	}, nil
}
