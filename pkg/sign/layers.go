package sign

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"google.golang.org/protobuf/encoding/protojson"
)

// The annotations of a layer in the tags. All but the first are for a signature without a key.
const (
	signatureAnnotation   = "dev.cosignproject.cosign/signature"
	certificateAnnotation = "dev.sigstore.cosign/certificate"
	logAnnotation         = "dev.sigstore.cosign/bundle"
	// materialAnnotation is ours, because cosign's have no room for an entry of Rekor 2.
	materialAnnotation = "agones-olm/verification-material"
)

var lenient = protojson.UnmarshalOptions{DiscardUnknown: true}

// annotationsOf returns what a layer of the tags needs, besides its data, to say all that a bundle does.
func annotationsOf(signed *protobundle.Bundle) (map[string]string, error) {
	annotations := map[string]string{signatureAnnotation: base64.StdEncoding.EncodeToString(signed.GetMessageSignature().GetSignature())}
	material := signed.GetVerificationMaterial()
	if material.GetCertificate() == nil {
		return annotations, nil
	}

	whole, err := Marshal(material)
	annotations[materialAnnotation] = string(whole)
	annotations[certificateAnnotation] = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: material.GetCertificate().GetRawBytes()}))
	for _, entry := range material.GetTlogEntries() {
		if promise := entry.GetInclusionPromise(); promise != nil {
			logged, _ := json.Marshal(logPromise{promise.GetSignedEntryTimestamp(), logEntry{
				entry.GetCanonicalizedBody(), entry.GetIntegratedTime(), entry.GetLogIndex(), hex.EncodeToString(entry.GetLogId().GetKeyId()),
			}}) // it has only text and numbers
			annotations[logAnnotation] = string(logged)
		}
	}
	return annotations, err
}

// logPromise is an entry of Rekor 1, as cosign 2 reads it.
type logPromise struct {
	SignedEntryTimestamp []byte
	Payload              logEntry
}

type logEntry struct {
	Body           []byte `json:"body"`
	IntegratedTime int64  `json:"integratedTime"`
	LogIndex       int64  `json:"logIndex"`
	LogID          string `json:"logID"`
}

// bundleIn returns a layer of any form as a bundle. One that is damaged, or of another kind, gives nil.
func bundleIn(layer blob) *protobundle.Bundle {
	signed := &protobundle.Bundle{MediaType: bundleType, VerificationMaterial: &protobundle.VerificationMaterial{}}
	_ = lenient.Unmarshal([]byte(layer.Annotations[materialAnnotation]), signed.VerificationMaterial) // a key needs none

	var err error
	switch layer.MediaType {
	case bundleType:
		err = lenient.Unmarshal(layer.data, signed)
	case envelopeType:
		envelope := &protodsse.Envelope{}
		signed.Content = &protobundle.Bundle_DsseEnvelope{DsseEnvelope: envelope}
		err = lenient.Unmarshal(layer.data, envelope)
	case simpleSigningType:
		var signature []byte
		signature, err = base64.StdEncoding.DecodeString(layer.Annotations[signatureAnnotation])
		addSignature(signed, &sigstore.PlainData{Data: layer.data}, signature)
	default:
		return nil
	}
	if err != nil {
		return nil
	}
	return signed
}

func addSignature(to *protobundle.Bundle, content sigstore.Content, signature []byte) {
	sum := sha256.Sum256(content.PreAuthEncoding())
	content.Bundle(to, signature, sum[:], protocommon.HashAlgorithm_SHA2_256)
}
