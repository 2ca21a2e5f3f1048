apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: kettle-first
value: 1000
preemptionPolicy: Never
