apiVersion: v2
name: sample
description: A made-up lobby service, for trying agones-olm.
version: 0.0.0
appVersion: 0.0.0
