apiVersion: v2
name: hook-fails
version: 1.0.0
appVersion: "1.0.0"
description: A migration that can fail, between two other hooks
