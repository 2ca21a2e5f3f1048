package config

// Install holds what install and uninstall must know of the chart. None of it reaches a bundle.
type Install struct {
	DeleteHook string   `yaml:"deleteHook" doc:"Path of the value that arms the chart's delete hook. uninstall sets it to false first."`
	CRDs       []string `yaml:"crds" doc:"Names of the chart's CRDs, owners before what they own. uninstall keeps their objects unless told otherwise."`
	OpenShift  []Grant  `yaml:"openShift" doc:"What the chart's pods need beyond OpenShift's restricted-v2. Each entry becomes one SCC."`
}

// Grant lets some ServiceAccounts run pods that OpenShift would refuse.
type Grant struct {
	Name       string    `yaml:"name" doc:"End of the SCC's name."`
	RunAsUser  int64     `yaml:"runAsUser" doc:"The one UID that the pods may run as."`
	HostPorts  bool      `yaml:"hostPorts" doc:"Let the pods use host ports."`
	Namespaces string    `yaml:"namespaces" doc:"Path of the value that lists the pods' namespaces. Default: the resource's own namespace."`
	Accounts   []Account `yaml:"accounts" doc:"ServiceAccounts of the pods."`
}

// Account names one of the chart's ServiceAccounts.
type Account struct {
	Name  string `yaml:"name" doc:"Its name by default."`
	Value string `yaml:"value" doc:"Path of the value that renames it."`
}
