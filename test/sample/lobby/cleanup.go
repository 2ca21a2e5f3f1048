package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
)

const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount/"

// cleanup deletes the Lobby "live" with the pod's own token. With HANG set, it never gets that far.
func cleanup(ctx context.Context) error {
	if os.Getenv("HANG") == "true" {
		<-ctx.Done()
		return ctx.Err()
	}

	token, tokenErr := os.ReadFile(accountDir + "token")
	ca, caErr := os.ReadFile(accountDir + "ca.crt")
	if err := errors.Join(tokenErr, caErr); err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)

	server := net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))
	url := "https://" + server + "/apis/games.example.com/v1/namespaces/default/lobbies/live"
	request, err := http.NewRequestWithContext(ctx, http.MethodDelete, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+string(token))

	response, err := (&http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}).RoundTrip(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK && response.StatusCode != http.StatusNotFound {
		err = fmt.Errorf("deleting the Lobby: %s", response.Status)
	}
	return errors.Join(err, response.Body.Close())
}
