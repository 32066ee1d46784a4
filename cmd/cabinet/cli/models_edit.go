package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"git.example/cabinet.git/cmd/cabinet/client"
	"git.example/cabinet.git/shared/catalog"
	"git.example/cabinet.git/shared/defect"
	"git.example/cabinet.git/shared/money"
	"git.example/cabinet.git/shared/openrouter"
)

func (a *app) saveModel(ctx context.Context, model catalog.ModelDetail) (catalog.ModelDetail, error) {
	saved, err := client.Do[catalog.ModelDetail](ctx, a.api, client.Request{
		Method: http.MethodPut, Path: client.Path("/models/%s", model.Slug), Body: model.Input, IfMatch: model.Version,
	})
	return saved.Value, err
}

// formEdit is one flag of models edit.
type formEdit struct {
	flag, usage string
	apply       func(value string) error
}

func (a *app) modelsEdit() *cobra.Command {
	var (
		form  catalog.ModelInput
		edits []func() error
	)
	cmd := a.onModel("edit", "Change a model; an empty value clears a field", func(ctx context.Context, model catalog.ModelDetail) (err error) {
		if len(edits) == 0 {
			return errors.New("name something to change: `cabinet models edit --help` lists the flags")
		}
		form = model.Input
		for _, edit := range edits {
			if err := edit(); err != nil {
				return err
			}
		}
		if form.ListPriceInputPerMtok != nil {
			form.ListPriceAsOf = cmp.Or(form.ListPriceAsOf, a.Now().UTC().Format(time.DateOnly))
		}
		model.Input = form
		if model, err = a.saveModel(ctx, model); err != nil {
			return err
		}
		return a.show(model, func() { a.printModel(model.Model) })
	})
	cmd.Example = "  cabinet models edit z-ai/glm-5.2 --ban Novita --alias codex=glm-5.2\n  cabinet models edit openrouter/auto --price 3,0.3,15"
	for _, edit := range formEdits(&form) {
		cmd.Flags().Func(edit.flag, edit.usage, func(value string) error {
			edits = append(edits, func() error {
				if err := edit.apply(strings.TrimSpace(value)); err != nil {
					return fmt.Errorf("--%s %s: %w", edit.flag, shellWord(value), err)
				}
				return nil
			})
			return nil
		})
	}
	return cmd
}

func formEdits(form *catalog.ModelInput) []formEdit {
	return []formEdit{
		{"name", "the display `NAME`", setText(&form.Name)},
		{"provider", "the developer's `NAME`", setText(&form.Provider)},
		{"description", "the description, in `MARKDOWN`", setText(&form.Description)},
		{"openrouter-id", "the `ID` that OpenRouter lists the model under", setText(&form.OpenRouterSlug)},
		{"logo", "the `URL` of a logo on svgl.app", func(value string) error {
			form.ProviderLogoURL, form.LogoSVG = value, ""
			return nil
		}},
		{"alias", "add `[FAMILY=]ID`; the family is openrouter (default), claude, codex or antigravity", addAlias(&form.Aliases)},
		{"remove-alias", "remove the alias `ID`", remove(&form.Aliases, func(alias catalog.Alias) string { return alias.Slug }, openrouter.CleanID)},
		{"provider-pin", "the developer's own `PROVIDER`, as OpenRouter spells it", setText(&form.ProviderPin)},
		{"quantization-filter", "`on|off`: keep only endpoints at the native quantization", setSwitch(&form.QuantizationFilter)},
		{"native-quantization", "the native `LEVEL`, such as fp8", setText(&form.NativeQuantization)},
		{"max-input-price", "the ceiling in `USD` per Mtok of input, where the developer has no endpoint", setPrice(&form.MaxInputPrice)},
		{"max-output-price", "the ceiling in `USD` per Mtok of output", setPrice(&form.MaxOutputPrice)},
		{"ban", "never use this `PROVIDER`; separate several with commas", addName(&form.BannedProviders)},
		{"unban", "lift the ban of this `PROVIDER`", removeProviders(&form.BannedProviders)},
		{"allow-unknown", "accept this `PROVIDER` although it declares no quantization", addName(&form.UnknownQuantizationProviders)},
		{"disallow-unknown", "undo --allow-unknown for this `PROVIDER`", removeProviders(&form.UnknownQuantizationProviders)},
		{"price", "set the list price by hand: `INPUT,CACHED,OUTPUT` in USD per Mtok; or openrouter, to take OpenRouter's now", func(value string) error {
			if form.ListPriceFromOpenRouter = value == "openrouter"; form.ListPriceFromOpenRouter {
				return nil
			}
			rates := strings.Split(value, ",")
			if len(rates) != 3 {
				return errors.New("must be three prices, such as 3,0.3,15, or openrouter")
			}
			return cmp.Or(setPrice(&form.ListPriceInputPerMtok)(rates[0]), setPrice(&form.ListPriceCachedInputPerMtok)(rates[1]), setPrice(&form.ListPriceOutputPerMtok)(rates[2]))
		}},
		{"price-as-of", "the `YYYY-MM-DD` of that price (default today)", setText(&form.ListPriceAsOf)},
	}
}

func setText(field *string) func(string) error {
	return func(value string) error {
		*field = value
		return nil
	}
}

func setSwitch(field **bool) func(string) error {
	return func(value string) error {
		on, err := strconv.ParseBool(cmp.Or(map[string]string{"on": "true", "off": "false"}[value], value))
		if *field = &on; err != nil {
			return errors.New("must be on or off")
		}
		return nil
	}
}

func setPrice(field **money.USD) func(string) error {
	return func(value string) (err error) {
		if *field = nil; value != "" {
			*field, err = parseDollars(value)
		}
		return err
	}
}

func addName(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, catalog.SplitProviderNames(value)...)
		return nil
	}
}

// addAlias also moves an alias that the entry holds to another family.
func addAlias(list *[]catalog.Alias) func(string) error {
	return func(value string) error {
		family, id := cutLabel(value)
		alias := catalog.Alias{Slug: openrouter.CleanID(id), HarnessFamily: cmp.Or(catalog.Family(family), catalog.OpenRouter)}
		if i := slices.IndexFunc(*list, func(held catalog.Alias) bool { return held.Slug == alias.Slug }); i >= 0 {
			(*list)[i] = alias
		} else {
			*list = append(*list, alias)
		}
		return nil
	}
}

// cutLabel reads [LABEL=]ID, where the id may be an address with a query.
func cutLabel(value string) (label, id string) {
	if label, id, found := strings.Cut(value, "="); found && !strings.Contains(label, "?") {
		return strings.TrimSpace(label), strings.TrimSpace(id)
	}
	return "", strings.TrimSpace(value)
}

func removeProviders(list *[]string) func(string) error {
	return func(value string) error {
		for _, name := range catalog.SplitProviderNames(value) {
			if err := remove(list, strings.TrimSpace, openrouter.ProviderKey)(name); err != nil {
				return err
			}
		}
		return nil
	}
}

// remove drops the entry whose name has the value's key, and refuses a value that matches none.
func remove[T any](list *[]T, name func(T) string, key func(string) string) func(string) error {
	return func(value string) error {
		names := each(*list, name)
		i := slices.Index(each(names, key), key(value))
		if i < 0 {
			return fmt.Errorf("the model has no such entry.%s", defect.Hint(value, names))
		}
		*list = slices.Delete(*list, i, i+1)
		return nil
	}
}
