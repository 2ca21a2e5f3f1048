package kube

import (
	"context"
	"encoding/json"
	"fmt"

	authorizationv1 "k8s.io/api/authorization/v1"
)

// May reports whether the user may do something to a kind. The server stores no such question.
func (r Reader) May(ctx context.Context, verb string, q Query) (bool, error) {
	review := authorizationv1.SelfSubjectAccessReview{Spec: authorizationv1.SelfSubjectAccessReviewSpec{
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: verb, Group: q.API.Group, Resource: q.API.Resource, Namespace: q.Namespace},
	}}
	question, err := json.Marshal(review)
	if err != nil {
		return false, err
	}

	answer, err := r.raw.Post().AbsPath("/apis/authorization.k8s.io/v1/selfsubjectaccessreviews").
		SetHeader("Content-Type", "application/json").SetHeader("Accept", "application/json").Body(question).DoRaw(ctx)
	if err != nil {
		return false, fmt.Errorf("asking the cluster what you may do: %w", err)
	}
	err = json.Unmarshal(answer, &review)
	return review.Status.Allowed, err
}
