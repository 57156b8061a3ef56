package console

import "github.com/sekali-dev/sekali/internal/sheet"

func (v *visit) imports() error {
	page, err := v.Imports.Jobs.List(v.ctx, v.page())
	if err != nil {
		return err
	}
	return v.show(v.importsPage(page))
}

func (v *visit) importJob() error {
	found, err := v.Imports.Jobs.Get(v.ctx, v.id())
	if err != nil {
		return err
	}
	return v.show(v.importPage(found))
}

func (v *visit) importForm() (*form, error) {
	return v.jobForm(importsPath, importPath,
		v.t("Each row is one past purchase, in the columns order_id, learner_id, course_id, amount and paid_at, and if you like email, currency and access_until. Add the courses first.",
			"Tiap baris adalah satu pembelian lama, dengan kolom order_id, learner_id, course_id, amount, dan paid_at, serta jika perlu email, currency, dan access_until. Tambahkan kursusnya dahulu."),
		field{name: "dry_run", label: v.t("What to do", "Yang dilakukan"), kind: radios, required: true, values: []string{"true"}, options: []option{
			{"true", v.t("Only check the file", "Hanya periksa berkas")},
			{"false", v.t("Import it, which cannot be undone", "Impor, dan tidak dapat dibatalkan")},
		}},
		field{name: "date_order", label: v.t("03/04/2025 means", "03/04/2025 berarti"), kind: list, options: []option{
			{"", v.t("Let the rows settle it", "Tentukan dari isi baris")},
			{string(sheet.DayFirst), v.t("3 April", "3 April")},
			{string(sheet.MonthFirst), v.t("4 March", "4 Maret")},
		}},
		v.fileField(),
	), nil
}

func (v *visit) kindOfImport(dryRun bool) string {
	if dryRun {
		return v.t("Dry run", "Uji coba")
	}
	return v.title(importPath)
}
