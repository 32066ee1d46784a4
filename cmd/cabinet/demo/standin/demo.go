package standin

// Demo serves seven invented models. Under default settings demo/atlas-large,
// demo/lumen-vision, demo/swift-mini and demo/forge-coder have candidates;
// demo/sealed-pro and demo/commons-70b are refused with a remedy; and demo/auto
// is a router, which has no rate.
func Demo() *Server {
	models := []Model{{
		ID: "demo/atlas-large", Name: "Demo: Atlas Large", Created: 1773100800,
		Description:      "An invented flagship for long, multi-step coding work. Its weights are open, so several providers serve it.",
		ReasoningEfforts: []string{"none", "low", "medium", "high"},
		Endpoints: []Endpoint{
			{Provider: "Northwind", Tag: "northwind/fp8", Quantization: "fp8", ContextLength: 262_144, Input: "0.9", Output: "3.2", CacheRead: "0.18", Discount: 0.2},
			{Provider: "Demo", Tag: "demo/flex", Quantization: "fp8", ContextLength: 400_000, Input: "0.6", Output: "2", CacheRead: "0.12"},
			{Provider: "Demo", Quantization: "fp8", ContextLength: 400_000, Input: "1.2", Output: "4", CacheRead: "0.24"},
			{Provider: "Demo", Tag: "demo/priority", Quantization: "fp8", ContextLength: 400_000, Input: "2.4", Output: "8", CacheRead: "0.48"},
			{Provider: "Harbor Compute", Quantization: "fp8", ContextLength: 400_000, Input: "1.1", Output: "3.8", CacheRead: "0.2"},
			{Provider: "Thrift Cloud", Tag: "thrift-cloud/fp4", Quantization: "fp4", ContextLength: 131_072, Input: "0.45", Output: "1.6", CacheRead: "0.09"},
			{Provider: "Summit", Quantization: "fp8", ContextLength: 400_000, Input: "1.75", Output: "5.5", CacheRead: "0.35"},
		},
	}, {
		ID: "demo/lumen-vision", Name: "Demo: Lumen Vision", Created: 1776211200,
		Description:     "An invented reasoning model that reads screenshots and diagrams as well as code.",
		InputModalities: []string{"text", "image"}, ReasoningEfforts: []string{"low", "medium", "high"},
		Endpoints: []Endpoint{
			{Provider: "Demo", Quantization: "bf16", ContextLength: 1_000_000, Input: "2.5", Output: "12", CacheRead: "0.25"},
			{Provider: "Summit", Quantization: "bf16", ContextLength: 500_000, Input: "2.5", Output: "12", CacheRead: "0.3"},
		},
	}, {
		ID: "demo/swift-mini", Name: "Demo: Swift Mini", Created: 1770076800,
		Description: "An invented small model for quick edits, searches and summaries.",
		Endpoints: []Endpoint{
			{Provider: "Demo", Quantization: "fp8", ContextLength: 131_072, Input: "0.1", Output: "0.4", CacheRead: "0.02"},
			{Provider: "Thrift Cloud", Quantization: "fp8", ContextLength: 131_072, Input: "0.06", Output: "0.25"},
		},
	}, {
		ID: "demo/forge-coder", Name: "Demo: Forge Coder", Created: 1778544000,
		Description: "An invented mid-sized model tuned for tool use in large repositories.",
		Endpoints: []Endpoint{
			{Provider: "Demo", Quantization: "fp8", ContextLength: 262_144, Input: "0.5", Output: "2", CacheRead: "0.1"},
			{Provider: "Northwind", Quantization: "fp8", ContextLength: 262_144, Input: "0.4", Output: "1.8", CacheRead: "0.08"},
		},
	}, {
		ID: "demo/sealed-pro", Name: "Demo: Sealed Pro", Created: 1780358400,
		Description:     "An invented closed model. Nobody discloses its precision, so it needs the quantization filter off.",
		InputModalities: []string{"text", "image", "file"}, ReasoningEfforts: []string{"none", "low", "medium", "high", "max"},
		Endpoints: []Endpoint{
			{Provider: "Demo", Input: "4", Output: "20", CacheRead: "0.4"},
			{Provider: "Harbor Compute", Input: "4", Output: "20", CacheRead: "0.4"},
		},
	}, {
		ID: "demo/commons-70b", Name: "Demo: Commons 70B", Created: 1762214400,
		Description: "An invented open model that its developer does not host, so it needs a price ceiling.",
		Endpoints: []Endpoint{
			{Provider: "Northwind", Quantization: "bf16", ContextLength: 131_072, Input: "0.3", Output: "0.6", CacheRead: "0.06"},
			{Provider: "Summit", Quantization: "bf16", ContextLength: 131_072, Input: "0.55", Output: "0.9", CacheRead: "0.11"},
		},
	}, {
		ID: "demo/auto", Name: "Demo: Auto Router", Created: 1759276800,
		Description: "An invented router that picks a model for each request, and so has no price of its own.",
	}}
	for _, model := range models {
		for i := range model.Endpoints {
			model.Endpoints[i].MaxCompletionTokens = 32_768
		}
	}
	return New(models...)
}
