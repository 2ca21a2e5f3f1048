apiVersion: v2
name: toolbox
version: 1.0.3
type: library
