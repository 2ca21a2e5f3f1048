package main

import (
	"context"
	"net/http"
	"strings"

	"github.com/go-logr/logr"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

// requireRBAC has the API server judge each caller of the metrics. controller-runtime's own filter does the same,
// and links the API server's libraries, with CEL, gRPC and OpenTelemetry.
func requireRBAC(config *rest.Config, httpClient *http.Client) (metricsserver.Filter, error) {
	cluster, err := client.New(config, client.Options{HTTPClient: httpClient})
	if err != nil {
		return nil, err
	}

	return func(log logr.Logger, metrics http.Handler) (http.Handler, error) {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			verdict, err := judge(r.Context(), cluster, r)
			if err != nil {
				log.Error(err, "Cannot check a caller of the metrics")
			}
			if verdict != http.StatusOK {
				http.Error(w, http.StatusText(verdict), verdict)
				return
			}
			metrics.ServeHTTP(w, r)
		}), nil
	}, nil
}

// judge gives the HTTP status that a request deserves.
func judge(ctx context.Context, cluster client.Client, r *http.Request) (int, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || token == "" {
		return http.StatusUnauthorized, nil
	}

	identity := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token}}
	if err := cluster.Create(ctx, identity); err != nil {
		return http.StatusInternalServerError, err
	}
	if !identity.Status.Authenticated {
		return http.StatusUnauthorized, nil
	}

	user := identity.Status.User
	question := authorizationv1.SubjectAccessReviewSpec{
		User: user.Username, UID: user.UID, Groups: user.Groups, Extra: map[string]authorizationv1.ExtraValue{},
		NonResourceAttributes: &authorizationv1.NonResourceAttributes{Path: r.URL.Path, Verb: strings.ToLower(r.Method)},
	}
	for key, values := range user.Extra {
		question.Extra[key] = authorizationv1.ExtraValue(values)
	}
	access := &authorizationv1.SubjectAccessReview{Spec: question}
	if err := cluster.Create(ctx, access); err != nil {
		return http.StatusInternalServerError, err
	}
	if !access.Status.Allowed {
		return http.StatusForbidden, nil
	}
	return http.StatusOK, nil
}
