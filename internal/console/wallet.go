package console

import (
	"slices"
	"strings"

	"github.com/sekali-dev/sekali/internal/money"
	"github.com/sekali-dev/sekali/internal/wallet"
)

func (v *visit) wallet() error {
	w, err := v.Wallets.ByAccount(v.ctx, v.id())
	if err != nil {
		return err
	}
	entries, err := v.Wallets.SignedEntries(v.ctx, w.Account, v.page())
	if err != nil {
		return err
	}
	return v.show(v.walletPage(w, entries))
}

// grouped is an account number in fours, as it is read out.
func grouped(account string) string {
	return strings.Join(each(slices.Collect(slices.Chunk([]rune(account), 4)), func(digits []rune) string { return string(digits) }), " ")
}

func (v *visit) balanceFact(w wallet.Wallet) fact {
	return fact{label: v.t("Balance", "Saldo"), value: w.Balance.String()}
}

func (v *visit) accountFact(w wallet.Wallet) fact {
	return fact{v.t("Account", "Rekening"), grouped(w.Account), at(walletPath, w.Account)}
}

func (v *visit) creditForm() (*form, error) { return v.postingForm(1) }
func (v *visit) debitForm() (*form, error)  { return v.postingForm(-1) }

// postingForm adds to a wallet or takes from it, by the sign.
func (v *visit) postingForm(sign int64) (*form, error) {
	w, err := v.Wallets.ByAccount(v.ctx, v.id())
	if err != nil {
		return nil, err
	}
	learner, err := v.whoIs(w.Owner)
	if learner.link == "" {
		// The wallet vouches for the id.
		learner.value = w.Owner
	}
	reason := v.reasonField()
	reason.hint = v.t("The learner sees it in their wallet.", "Peserta melihatnya di dompetnya.")
	f := &form{
		about: []fact{learner, v.accountFact(w), v.balanceFact(w)}, back: at(walletPath, w.Account), danger: sign < 0, result: v.postingResult,
		fields: []field{{name: "amount", label: v.t("Amount", "Jumlah"), kind: amount, required: true, hint: v.t("In rupiah, such as 250.000.", "Dalam rupiah, misalnya 250.000.")}, reason},
	}
	f.review = func(b body) ([]fact, error) {
		cents := b.number("amount_cents")
		after := w.Balance.Cents + sign*cents
		if after < 0 {
			return nil, v.invalid("amount_cents", v.t("The balance is only %s.", "Saldonya hanya %s.", w.Balance))
		}
		return slices.Concat([]fact{{label: v.t("Amount", "Jumlah"), value: sum(cents, money.IDR)}}, f.about, []fact{
			{label: v.t("Balance afterwards", "Saldo sesudahnya"), value: sum(after, money.IDR)},
			{label: v.title(accessPath), value: v.t("No change", "Tidak berubah")},
			{label: reason.label, value: b.text("reason")},
		}), nil
	}
	return f, err
}

func (v *visit) postingResult(id string) (outcome, error) {
	switch p, found, err := v.Wallets.Posting(v.ctx, v.caller.ID, id); {
	case err != nil:
		return outcome{}, err
	case !found || p.FromAccount+p.ToAccount != wallet.NormalizeAccount(v.id()):
		return outcome{}, v.usedElsewhere()
	case p.Refusal() != nil:
		return outcome{tone: bad, headline: v.refusalOf(p.Refusal()).message, links: []link{v.anew()}}, nil
	case p.Kind == wallet.Debit:
		return outcome{tone: good, headline: v.t("%s has been taken from the balance.", "%s sudah dikurangi dari saldo.", p.Amount)}, nil
	default:
		return outcome{tone: good, headline: v.t("%s has been added to the balance.", "%s sudah ditambahkan ke saldo.", p.Amount)}, nil
	}
}
