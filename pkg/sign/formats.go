package sign

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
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

	signatureAnnotation = "dev.cosignproject.cosign/signature"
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
func (k *Key) simpleSignature(digest v1.Hash, identity string) (blob, error) {
	claim, err := json.Marshal(payload.SimpleContainerImage{Critical: payload.Critical{
		Identity: payload.Identity{DockerReference: identity},
		Image:    payload.Image{DockerManifestDigest: digest.String()},
		Type:     payload.CosignSignatureType,
	}})
	if err != nil {
		return blob{}, err
	}
	signed, err := k.sign(claim)
	return newBlob(simpleSigningType, claim, map[string]string{signatureAnnotation: base64.StdEncoding.EncodeToString(signed)}), err
}

// identityIn returns the name under which a layer of the .sig tag signs the digest, if it does so with this key.
func (k *PublicKey) identityIn(layer blob, digest v1.Hash) (string, bool) {
	signed, err := base64.StdEncoding.DecodeString(layer.Annotations[signatureAnnotation])
	if err != nil || !k.verifies(layer.data, signed) {
		return "", false
	}

	var claim payload.SimpleContainerImage
	err = json.Unmarshal(layer.data, &claim)
	valid := err == nil && claim.Critical.Type == payload.CosignSignatureType && claim.Critical.Image.DockerManifestDigest == digest.String()
	return claim.Critical.Identity.DockerReference, valid
}

// seal signs a statement about an image.
func (k *Key) seal(name string, digest v1.Hash, predicateType string, predicate []byte) (*protodsse.Envelope, error) {
	body, err := json.Marshal(statement{
		Type:          "https://in-toto.io/Statement/v1",
		Subject:       []subject{{Name: name, Digest: map[string]string{digest.Algorithm: digest.Hex}}},
		PredicateType: predicateType,
		Predicate:     predicate,
	})
	if err != nil {
		return nil, err
	}
	signed, err := k.sign(dsse.PAE(inTotoType, body))
	return &protodsse.Envelope{Payload: body, PayloadType: inTotoType, Signatures: []*protodsse.Signature{{Sig: signed}}}, err
}

// open returns the statement in an envelope, if this key has signed it and it is about the digest.
func (k *PublicKey) open(envelope *protodsse.Envelope, digest v1.Hash) (statement, bool) {
	message := dsse.PAE(envelope.GetPayloadType(), envelope.GetPayload())
	signed := slices.ContainsFunc(envelope.GetSignatures(), func(s *protodsse.Signature) bool { return k.verifies(message, s.GetSig()) })

	var said statement
	if !signed || envelope.GetPayloadType() != inTotoType || json.Unmarshal(envelope.GetPayload(), &said) != nil {
		return statement{}, false
	}
	return said, slices.ContainsFunc(said.Subject, func(s subject) bool { return s.Digest[digest.Algorithm] == digest.Hex })
}

// attestation makes a layer of the .att tag.
func attestation(envelope *protodsse.Envelope, predicateType string) (blob, error) {
	data, err := Marshal(envelope)
	return newBlob(envelopeType, data, map[string]string{signatureAnnotation: "", "predicateType": predicateType}), err
}

// attestationsIn returns the layers of the .att tag that say what the bundles do. It verifies nothing.
func attestationsIn(bundles []blob) ([]blob, error) {
	var layers []blob
	for _, each := range bundles {
		var said statement
		envelope := envelopeIn(each)
		if json.Unmarshal(envelope.GetPayload(), &said) != nil || said.PredicateType == signature {
			continue
		}
		layer, err := attestation(envelope, said.PredicateType)
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// bundle makes a referrer of the image.
func (k *Key) bundle(envelope *protodsse.Envelope, predicateType string, image v1.Descriptor) (v1.Image, error) {
	hint := sha256.Sum256(k.der)
	data, err := Marshal(&protobundle.Bundle{
		MediaType: bundleType,
		VerificationMaterial: &protobundle.VerificationMaterial{Content: &protobundle.VerificationMaterial_PublicKey{
			PublicKey: &protocommon.PublicKeyIdentifier{Hint: base64.StdEncoding.EncodeToString(hint[:])},
		}},
		Content: &protobundle.Bundle_DsseEnvelope{DsseEnvelope: envelope},
	})
	if err != nil {
		return nil, err
	}

	return artifactOf(v1.Manifest{
		ArtifactType: bundleType,
		Subject:      &image,
		Annotations:  map[string]string{"dev.sigstore.bundle.content": "dsse-envelope", "dev.sigstore.bundle.predicateType": predicateType},
	}, []blob{newBlob(bundleType, data, nil)})
}

// envelopeIn returns the envelope in a layer of either form, or nil.
func envelopeIn(layer blob) *protodsse.Envelope {
	lenient := protojson.UnmarshalOptions{DiscardUnknown: true}

	var bundle protobundle.Bundle
	if layer.MediaType == bundleType && lenient.Unmarshal(layer.data, &bundle) == nil {
		return bundle.GetDsseEnvelope()
	}
	var envelope protodsse.Envelope
	if layer.MediaType == envelopeType && lenient.Unmarshal(layer.data, &envelope) == nil {
		return &envelope
	}
	return nil
}
