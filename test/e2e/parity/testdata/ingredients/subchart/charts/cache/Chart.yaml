apiVersion: v2
name: cache
version: 2.0.0
