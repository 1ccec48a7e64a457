// Code generated from catalog.yaml by go generate. DO NOT EDIT.

package account

type getBusinessProfileArgs struct {
}

func (getBusinessProfileArgs) Tool() string { return "tilopay_get_business_profile" }

type accountStatusArgs struct {
}

func (accountStatusArgs) Tool() string { return "tilopay_account_status" }

type whoamiArgs struct {
}

func (whoamiArgs) Tool() string { return "tilopay_whoami" }

type helpGuidesArgs struct {
	Query string `json:"query"`
}

func (helpGuidesArgs) Tool() string { return "tilopay_help_guides" }

type listEmployeesArgs struct {
}

func (listEmployeesArgs) Tool() string { return "tilopay_list_employees" }

type updateBusinessProfileArgs struct {
	Name     string `json:"name"`
	Line     string `json:"line"`
	Country  string `json:"country"`
	Currency string `json:"currency"`
	Timezone string `json:"timezone"`
}

func (updateBusinessProfileArgs) Tool() string { return "tilopay_update_business_profile" }

type switchCommerceArgs struct {
	Commerce string `json:"commerce"`
}

func (switchCommerceArgs) Tool() string { return "tilopay_switch_commerce" }

type addEmployeeArgs struct {
	Name       string   `json:"name"`
	Preset     string   `json:"preset"`
	Role       string   `json:"role"`
	Scopes     []string `json:"scopes"`
	CapPerCall []string `json:"cap_per_call"`
	CapPerDay  []string `json:"cap_per_day"`
}

func (addEmployeeArgs) Tool() string { return "tilopay_add_employee" }

type updateEmployeeArgs struct {
	Name          string    `json:"name"`
	Enabled       *bool     `json:"enabled"`
	Role          string    `json:"role"`
	Scopes        *[]string `json:"scopes"`
	Commerces     *[]string `json:"commerces"`
	DeniedTools   *[]string `json:"denied_tools"`
	RatePerMinute int       `json:"rate_per_minute"`
	CapPerCall    *[]string `json:"cap_per_call"`
	CapPerDay     *[]string `json:"cap_per_day"`
}

func (updateEmployeeArgs) Tool() string { return "tilopay_update_employee" }

type removeEmployeeArgs struct {
	Name string `json:"name"`
}

func (removeEmployeeArgs) Tool() string { return "tilopay_remove_employee" }

type unlinkAccountArgs struct {
}

func (unlinkAccountArgs) Tool() string { return "tilopay_unlink_account" }
