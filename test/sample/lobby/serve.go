package main

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const matchesAPI = "matches.games.example.com/v1"

// serve is as hard on its clients' trust as a server can be: every request shakes hands anew, and gets by turns
// the certificate that the server started with and the one that is mounted now.
func serve(ctx context.Context) error {
	first, err := readCertificate()
	if err != nil {
		return err
	}
	var handshakes atomic.Int64
	byTurns := func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
		if handshakes.Add(1)%2 == 0 {
			return first, nil
		}
		return readCertificate()
	}

	routes := http.NewServeMux()
	routes.HandleFunc("POST /validate", validate)
	routes.HandleFunc("GET /apis/"+matchesAPI, discover)
	routes.HandleFunc("GET /ready", func(http.ResponseWriter, *http.Request) {})

	server := &http.Server{
		Addr: ":8443", Handler: routes, ReadHeaderTimeout: time.Minute,
		TLSConfig: &tls.Config{GetCertificate: byTurns}, Protocols: new(http.Protocols),
	}
	server.Protocols.SetHTTP1(true)
	server.SetKeepAlivesEnabled(false)

	stopped := make(chan error, 1)
	context.AfterFunc(ctx, func() {
		// Requests go on arriving until the API server has heard that this endpoint is gone.
		time.Sleep(4 * time.Second)
		stopped <- server.Shutdown(context.Background())
	})
	if err := server.ListenAndServeTLS("", ""); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return <-stopped
}

func readCertificate() (*tls.Certificate, error) {
	// The volume may be swapped between the two files.
	pair, err := tls.LoadX509KeyPair("/tls/tls.crt", "/tls/tls.key")
	if err != nil {
		pair, err = tls.LoadX509KeyPair("/tls/tls.crt", "/tls/tls.key")
	}
	return &pair, err
}

// validate refuses a Lobby for fewer than two players.
func validate(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil || review.Request == nil {
		http.Error(w, "this is no AdmissionReview", http.StatusBadRequest)
		return
	}
	var lobby struct {
		Spec struct {
			Players int `json:"players"`
		} `json:"spec"`
	}
	err := json.Unmarshal(review.Request.Object.Raw, &lobby)

	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: err == nil && lobby.Spec.Players >= 2}
	if !review.Response.Allowed {
		review.Response.Result = &metav1.Status{Message: "a match needs two players"}
	}
	respond(w, review)
}

func discover(w http.ResponseWriter, _ *http.Request) {
	respond(w, metav1.APIResourceList{
		TypeMeta:     metav1.TypeMeta{APIVersion: "v1", Kind: "APIResourceList"},
		GroupVersion: matchesAPI,
		APIResources: []metav1.APIResource{{Name: "matches", Kind: "Match", Namespaced: true, Verbs: []string{}}},
	})
}

func respond(w http.ResponseWriter, answer any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(answer)
}
