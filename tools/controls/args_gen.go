// Code generated from catalog.yaml by go generate. DO NOT EDIT.

package controls

import "encoding/json"

type listPendingConfirmationsArgs struct {
}

func (listPendingConfirmationsArgs) Tool() string { return "tilopay_list_pending_confirmations" }

type listOperationsArgs struct {
	OnlyUnknown bool   `json:"only_unknown"`
	Period      string `json:"period"`
	Brief       *bool  `json:"brief"`
}

func (listOperationsArgs) Tool() string { return "tilopay_list_operations" }

type getOperationArgs struct {
	OperationID string `json:"operation_id"`
}

func (getOperationArgs) Tool() string { return "tilopay_get_operation" }

type auditSearchArgs struct {
	ToolName    string `json:"tool"`
	Decision    string `json:"decision"`
	Operator    string `json:"operator"`
	OperationID string `json:"operation_id"`
	Brief       bool   `json:"brief"`
}

func (auditSearchArgs) Tool() string { return "tilopay_audit_search" }

type auditVerifyArgs struct {
}

func (auditVerifyArgs) Tool() string { return "tilopay_audit_verify" }

type apiRequestArgs struct {
	Path string          `json:"path"`
	Body json.RawMessage `json:"body"`
}

func (apiRequestArgs) Tool() string { return "tilopay_api_request" }

type cancelConfirmationArgs struct {
	ApprovalID string `json:"approval_id"`
}

func (cancelConfirmationArgs) Tool() string { return "tilopay_cancel_confirmation" }
