apiVersion: v2
name: hook-order
version: 1.0.0
appVersion: "1.0.0"
description: Hooks whose weights, names and kinds each suggest another order
