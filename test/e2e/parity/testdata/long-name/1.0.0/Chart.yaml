apiVersion: v2
name: long-name
version: 1.0.0
appVersion: "1.0.0"
description: An object that is named after the release
