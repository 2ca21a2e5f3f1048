apiVersion: batch/v1
kind: Job
metadata:
  name: plain-migrate-{{ randAlphaNum 5 | lower }}
spec:
  {{- include "job.pod" . }}
