package apiserver

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation/field"
	serviceutil "k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
	corevalidation "k8s.io/kubernetes/pkg/apis/core/validation"
)

// These stand for what the server allocates to a Service before it validates.
const (
	allocatedIP   = "10.96.0.2"
	allocatedPort = 30000
)

func allocate(service *core.Service) {
	spec := &service.Spec
	if len(spec.ClusterIPs) == 0 && spec.ClusterIP != "" {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	if serviceutil.NeedsHealthCheck(service) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, allocatedPort)
	}
}

func createService(service *core.Service) field.ErrorList {
	allocate(service)
	return corevalidation.ValidateServiceCreate(service)
}

// updateService lets a Service keep its address, unless it asks for another or for none.
func updateService(service, old *core.Service) field.ErrorList {
	if old.Spec.Type != core.ServiceTypeExternalName {
		old.Spec.ClusterIP = cmp.Or(old.Spec.ClusterIP, allocatedIP)
	}
	if service.Spec.Type != core.ServiceTypeExternalName {
		service.Spec.ClusterIP = cmp.Or(service.Spec.ClusterIP, old.Spec.ClusterIP)
	}

	allocate(old)
	allocate(service)
	return corevalidation.ValidateServiceUpdate(service, old)
}
