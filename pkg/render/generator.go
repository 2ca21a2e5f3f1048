package render

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/Masterminds/sprig/v3"
	"github.com/spf13/cast"
)

// A generator is a template function that gives another result at each call.
type generatorKind int

const (
	random generatorKind = iota + 1
	clock
	// salted results are made from their arguments.
	salted
	privateKey
	certificate
)

var generators = map[string]generatorKind{
	"randAlpha": random, "randAlphaNum": random, "randAscii": random, "randBytes": random, "randNumeric": random,
	"randInt": random, "uuidv4": random,
	"now": clock, "ago": clock,
	"bcrypt": salted, "encryptAES": salted, "htpasswd": salted, "shuffle": salted,
	"genPrivateKey": privateKey,

	"genCA": certificate, "genSelfSignedCert": certificate, "genSignedCert": certificate,
	"genCAWithKey": certificate, "genSelfSignedCertWithKey": certificate, "genSignedCertWithKey": certificate,
}

func isGenerator(function string) bool { return generators[function] != 0 }

func isCertificate(function string) bool { return generators[function] == certificate }

// Generator makes what a chart generates. Each method takes the name of a template function, and its arguments.
type Generator interface {
	Value(function string, args []any) (string, error)
	KeyPair(function string, args []any) (KeyPair, error)
}

func buildCustomCert(cert, key string) (KeyPair, error) {
	pair := KeyPair{Cert: decode64(cert), Key: decode64(key)}
	if pair.Cert == "" || pair.Key == "" {
		return KeyPair{}, errors.New("it needs a certificate and a key, each in base64")
	}
	return pair, nil
}

// asKeyPair also takes a dict that a template has put together.
func asKeyPair(value any) KeyPair {
	var pair KeyPair
	_ = json.Unmarshal([]byte(asJSON(value)), &pair) // an empty pair is refused where it must sign
	return pair
}

func asInt(value any) int { return cast.ToInt(value) }

// Random is the Generator of a real release: Helm's own functions.
type Random struct{}

var sprigFuncs = sprig.TxtFuncMap()

// Value implements Generator.
func (Random) Value(function string, args []any) (string, error) {
	result, err := callSprig(function, args)
	return fmt.Sprint(result), err
}

// KeyPair implements Generator.
func (Random) KeyPair(function string, args []any) (KeyPair, error) {
	result, err := callSprig(function, args)
	return asKeyPair(result), err
}

// callSprig goes by reflection, since sprig's certificate functions take and give a type that it does not export.
func callSprig(name string, args []any) (any, error) {
	function := reflect.ValueOf(sprigFuncs[name])
	if wanted := function.Type().NumIn(); len(args) != wanted {
		return nil, fmt.Errorf("%s takes %d arguments, and is given %d", name, wanted, len(args))
	}

	in := make([]reflect.Value, len(args))
	for i, arg := range args {
		// The way through JSON gives a number, a list or a certificate the very type that the function wants.
		converted := reflect.New(function.Type().In(i))
		if arg != nil && reflect.TypeOf(arg).AssignableTo(converted.Elem().Type()) {
			converted.Elem().Set(reflect.ValueOf(arg))
		} else if json.Unmarshal([]byte(asJSON(arg)), converted.Interface()) != nil {
			return nil, fmt.Errorf("argument %d of %s has the wrong type, %T", i+1, name, arg)
		}
		in[i] = converted.Elem()
	}

	out := function.Call(in)
	err, _ := out[len(out)-1].Interface().(error)
	return out[0].Interface(), err
}
