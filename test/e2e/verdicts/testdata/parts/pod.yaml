kind: ClusterServiceVersion
spec:
  install:
    spec:
      deployments:
      - name: manager
        spec:
          replicas: 2
          minReadySeconds: 0
          strategy:
            type: RollingUpdate
            rollingUpdate: {maxSurge: 1, maxUnavailable: 25%}
          selector:
            matchLabels: {app: manager}
          template:
            metadata:
              labels: {app: manager}
              annotations: {example.com/note: hot}
            spec:
              serviceAccountName: manager
              restartPolicy: Always
              dnsPolicy: ClusterFirst
              terminationGracePeriodSeconds: 10
              priorityClassName: system-cluster-critical
              nodeSelector: {kubernetes.io/os: linux}
              securityContext:
                runAsUser: 1001
                seccompProfile: {type: RuntimeDefault}
              tolerations:
              - {key: spot, operator: Exists, effect: NoSchedule}
              topologySpreadConstraints:
              - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway}
              affinity:
                nodeAffinity:
                  requiredDuringSchedulingIgnoredDuringExecution:
                    nodeSelectorTerms:
                    - matchExpressions:
                      - {key: kubernetes.io/arch, operator: In, values: [amd64]}
              containers:
              - {name: manager, image: example.com/manager:v1}
