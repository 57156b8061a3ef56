package whatsapp

import (
	"regexp"
	"slices"
	"strings"
)

var (
	languageCode = regexp.MustCompile(`^[a-z]{2,3}(_[A-Z]{2,3})?$`)
	// regionalCodes are the template languages that Meta lists with a region.
	regionalCodes = strings.Fields(`
		ar_AE ar_EG ar_LB ar_MA ar_QA be_BY bn_IN de_AT de_CH
		en_AE en_AU en_CA en_GB en_GH en_IE en_IN en_JM en_MY en_NZ en_QA en_SG en_UG en_US en_ZA
		es_AR es_CL es_CO es_CR es_DO es_EC es_ES es_HN es_MX es_PA es_PE es_UY
		fr_BE fr_CA fr_CH fr_CI fr_MA ky_KG nl_BE prs_AF ps_AF pt_BR pt_PT rw_RW si_LK zh_CN zh_HK zh_TW`)
)

// normalizeLanguage turns the en-us of browsers into en_US. Its result is part of
// a fingerprint, so it must never change.
func normalizeLanguage(text string) string {
	language, region, regional := strings.Cut(strings.ReplaceAll(strings.TrimSpace(text), "-", "_"), "_")
	if !regional {
		return strings.ToLower(language)
	}
	return strings.ToLower(language) + "_" + strings.ToUpper(region)
}

// whatsAppLanguage drops a region that Meta has no templates for, as in id_ID.
func whatsAppLanguage(code string) string {
	if slices.Contains(regionalCodes, code) {
		return code
	}
	language, _, _ := strings.Cut(code, "_")
	// Java and Android still give Indonesian its withdrawn code.
	if language == "in" {
		return "id"
	}
	return language
}
