apiVersion: v2
name: arcade
version: v0.4.0
appVersion: "7.2"
description: "A made-up arcade: cabinets, scores & tokens. Its images do not exist."
home: https://arcade.example.com/
kubeVersion: ">=1.24.0-0"
dependencies:
  - {name: toolbox, version: 1.x}
  - {name: cache, version: 2.x, alias: scores}
  - {name: cache, version: 2.x, alias: sessions, condition: sessions.enabled}
