package midtrans

import (
	"net/url"

	"github.com/sekali-dev/sekali/internal/gateway"
)

// instructions are the fields of a reply that tell the payer what to do.
type instructions struct {
	RedirectURL string `json:"redirect_url"`
	QRString    string `json:"qr_string"`
	PermataVA   string `json:"permata_va_number"`
	BillKey     string `json:"bill_key"`
	BillerCode  string `json:"biller_code"`
	Accounts    []struct {
		Bank   string `json:"bank"`
		Number string `json:"va_number"`
	} `json:"va_numbers"`
	Actions []struct {
		Name string `json:"name"`
		URL  string `json:"url"`
	} `json:"actions"`
}

func (i instructions) link(name string) string {
	for _, action := range i.Actions {
		if action.Name == name {
			return action.URL
		}
	}
	return ""
}

// nextAction is nil if the reply gives the payer nothing to do.
func (g *Gateway) nextAction(t transaction, payment gateway.Payment) *gateway.NextAction {
	deepLink, image := t.link("deeplink-redirect"), t.link("generate-qr-code")
	switch {
	case t.Status != "pending":
	case t.RedirectURL != "":
		return &gateway.NextAction{Type: gateway.Redirect, URL: t.RedirectURL}
	case len(t.Accounts) > 0:
		return &gateway.NextAction{Type: gateway.BankTransfer, Bank: t.Accounts[0].Bank, AccountNumber: t.Accounts[0].Number}
	case t.PermataVA != "":
		return &gateway.NextAction{Type: gateway.BankTransfer, Bank: "permata", AccountNumber: t.PermataVA}
	case t.BillKey != "":
		return &gateway.NextAction{Type: gateway.BankTransfer, Bank: "mandiri", AccountNumber: t.BillKey, BillerCode: t.BillerCode}
	case deepLink != "":
		return &gateway.NextAction{Type: gateway.DeepLink, URL: deepLink}
	case t.QRString != "" || image != "":
		return &gateway.NextAction{Type: gateway.ScanQR, QRString: t.QRString, URL: image}
	case payment.Notice.EventID != "":
		// A webhook often beats the charge's reply. The first instructions stand, so
		// the makeshift below must not take the place of those on their way.
	case t.Type == "qris", t.Type == "gopay":
		// A status reply need not repeat the code, but its image has a fixed address.
		return &gateway.NextAction{Type: gateway.ScanQR, URL: g.cfg.APIURL + "/v2/" + t.Type + "/" + url.PathEscape(t.ID) + "/qr-code"}
	}
	return nil
}
