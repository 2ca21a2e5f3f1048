package rules

// The remedies that several suites give.
const (
	CRDRemedy         = "Correct that field of the CRD, or the markers that it is generated from."
	ExamplesRemedy    = "Make it a JSON list of objects, each with apiVersion and kind."
	ImageRemedy       = "Give a reference with no https://, as in example.com/team/image:v1."
	PackageNameRemedy = "Use at most 63 lower-case letters, digits and dashes."
	RangeRemedy       = "Write full versions with no v and no comma, as in '>=1.2.0 <1.3.0'."
	RequirementRemedy = "Give a packageName and a versionRange such as '>=1.2.0 <1.3.0', a group, version and kind, or a CEL rule that gives a boolean."
	SizeRemedy        = "Shorten the descriptions in the CRDs, or leave an embedded pod template unvalidated."
)
