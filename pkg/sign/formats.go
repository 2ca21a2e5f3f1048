package sign

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"github.com/sigstore/sigstore/pkg/signature/payload"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// The predicate types of the statements that an image gets.
const (
	SBOM       = "https://cyclonedx.org/bom"
	Provenance = "https://slsa.dev/provenance/v1"
	// signature is how cosign 3 signs: with a statement that says nothing more.
	signature = "https://sigstore.dev/cosign/sign/v1"
)

const (
	simpleSigningType = "application/vnd.dev.cosign.simplesigning.v1+json"
	envelopeType      = "application/vnd.dsse.envelope.v1+json"
	bundleType        = "application/vnd.dev.sigstore.bundle.v0.3+json"
	inTotoType        = "application/vnd.in-toto+json"
	emptyType         = "application/vnd.oci.empty.v1+json"
)

// statement is in-toto's. Its own Go type would turn each predicate into a tree of values, and back.
type statement struct {
	Type          string          `json:"_type"`
	Subject       []subject       `json:"subject"`
	PredicateType string          `json:"predicateType"`
	Predicate     json.RawMessage `json:"predicate"`
}

type subject struct {
	Name   string            `json:"name"`
	Digest map[string]string `json:"digest"`
}

// Marshal is protojson without the spaces that it adds at random.
func Marshal(message proto.Message) ([]byte, error) {
	data, err := protojson.Marshal(message)
	if err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, data)
	return compact.Bytes(), err
}

// simpleSignature makes a layer of the .sig tag.
func (k *Key) simpleSignature(ctx context.Context, digest v1.Hash, identity string) (blob, error) {
	claim, err := json.Marshal(payload.SimpleContainerImage{Critical: payload.Critical{
		Identity: payload.Identity{DockerReference: identity},
		Image:    payload.Image{DockerManifestDigest: digest.String()},
		Type:     payload.CosignSignatureType,
	}})
	if err != nil {
		return blob{}, err
	}
	signed, err := k.sign(ctx, &sigstore.PlainData{Data: claim})
	if err != nil {
		return blob{}, err
	}
	annotations, err := annotationsOf(signed)
	return newBlob(simpleSigningType, claim, annotations), err
}

// identityIn returns the name under which a layer of the .sig tag signs the digest, if it does so with this key.
func (k *PublicKey) identityIn(layer blob, digest v1.Hash) (string, bool) {
	signed := bundleIn(layer)
	if layer.MediaType != simpleSigningType || signed == nil || k.check(signed, layer.data) != nil {
		return "", false
	}

	var claim payload.SimpleContainerImage
	err := json.Unmarshal(layer.data, &claim)
	valid := err == nil && claim.Critical.Type == payload.CosignSignatureType && claim.Critical.Image.DockerManifestDigest == digest.String()
	return claim.Critical.Identity.DockerReference, valid
}

// seal signs a statement about an image.
func (k *Key) seal(ctx context.Context, name string, digest v1.Hash, predicateType string, predicate []byte) (*protobundle.Bundle, error) {
	body, err := json.Marshal(statement{
		Type:          "https://in-toto.io/Statement/v1",
		Subject:       []subject{{Name: name, Digest: map[string]string{digest.Algorithm: digest.Hex}}},
		PredicateType: predicateType,
		Predicate:     predicate,
	})
	if err != nil {
		return nil, err
	}
	return k.sign(ctx, &sigstore.DSSEData{Data: body, PayloadType: inTotoType})
}

// statementIn returns what a bundle says. It verifies nothing.
func statementIn(signed *protobundle.Bundle) (statement, bool) {
	var said statement
	envelope := signed.GetDsseEnvelope()
	valid := envelope.GetPayloadType() == inTotoType && json.Unmarshal(envelope.GetPayload(), &said) == nil
	return said, valid
}

// open returns the statement in a layer of either form, if this key has signed it and it is about the digest.
func (k *PublicKey) open(layer blob, digest v1.Hash) (statement, bool) {
	signed := bundleIn(layer)
	said, valid := statementIn(signed)
	if !valid || k.check(signed, dsse.PAE(inTotoType, signed.GetDsseEnvelope().GetPayload())) != nil {
		return statement{}, false
	}
	return said, slices.ContainsFunc(said.Subject, func(s subject) bool { return s.Digest[digest.Algorithm] == digest.Hex })
}

// attestation makes a layer of the .att tag.
func attestation(signed *protobundle.Bundle, predicateType string) (blob, error) {
	annotations, err := annotationsOf(signed)
	if err != nil {
		return blob{}, err
	}
	annotations["predicateType"] = predicateType
	data, err := Marshal(signed.GetDsseEnvelope())
	return newBlob(envelopeType, data, annotations), err
}

// attestationsIn returns the layers of the .att tag that say what the bundles do. It verifies nothing.
func attestationsIn(bundles []blob) ([]blob, error) {
	var layers []blob
	for _, each := range bundles {
		signed := bundleIn(each)
		said, valid := statementIn(signed)
		if !valid || said.PredicateType == signature {
			continue
		}
		layer, err := attestation(signed, said.PredicateType)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// referrer attaches a bundle to the image.
func referrer(signed *protobundle.Bundle, predicateType string, image v1.Descriptor) (v1.Image, error) {
	data, err := Marshal(signed)
	if err != nil {
		return nil, err
	}

	return artifactOf(v1.Manifest{
		ArtifactType: bundleType,
		Subject:      &image,
		Annotations:  map[string]string{"dev.sigstore.bundle.content": "dsse-envelope", "dev.sigstore.bundle.predicateType": predicateType},
	}, []blob{newBlob(bundleType, data, nil)})
}
